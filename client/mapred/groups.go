package mapred

import (
	"strings"

	"howdah/tasktracker/segment"
)

// A groupReader is what Values does on bytes alone. It is kept apart because the
// compiler inlines little into generic code, and this runs for every record.
type groupReader struct {
	attempt *Attempt
	merger  *segment.Merger
	// groupOf is nil if each key is a group by itself.
	groupOf func(key string) string

	first, group  string // the current group's first key, and what all its keys start with
	inGroup, more bool
	sameKey       bool // the next record has the key of the last
	groups, read  int64
	hot           hotKeys
}

// nextEncoded requires more.
func (g *groupReader) nextEncoded() string {
	encoded := g.merger.Value()
	g.sameKey = g.merger.Advance()
	g.more = g.sameKey || g.groupOf != nil && g.merger.Valid() && strings.HasPrefix(g.merger.Key(), g.group)
	g.read++
	g.attempt.task.Beat()
	return encoded
}

func (g *groupReader) nextGroup() bool {
	for g.more { // what the reducer left unread
		g.nextEncoded()
	}
	g.hot.endGroup(g.first, g.read)
	if g.inGroup = g.merger.Valid() && g.attempt.err == nil && g.attempt.sink.Err() == nil; !g.inGroup {
		return false
	}
	g.first, g.more = g.merger.Key(), true
	if g.groups++; g.groupOf != nil {
		g.group = g.groupOf(g.first)
	}
	return true
}
