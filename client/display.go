package client

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"howdah/rpc"
)

// Scripts parse a client's log, so its lines keep the shape of Hadoop's.
const (
	info    = "INFO"
	warning = "WARN"
)

func logPrefix(level string) string {
	return time.Now().Format("2006-01-02 15:04:05,000 ") + level + " mapreduce.Job: "
}

func (c *Client) logf(level, format string, args ...any) {
	fmt.Fprintln(c.Log, c.prefix(level)+Printable(fmt.Sprintf(format, args...)))
}

func (c *Client) prefix(level string) string {
	switch {
	case c.Terminal == nil:
		return logPrefix(level)
	case level == warning:
		return "Warning: "
	}
	return ""
}

// What scripts look for in a client's log.
var (
	mrjobRecord  = regexp.MustCompile(`(^|\s)[A-Z]+\s+(\[.*\]\s+)?\S+(\s+\(.*\))?(: | - )`)
	mrjobMessage = regexp.MustCompile(`: | - `)
	luigiCue     = regexp.MustCompile(`(?i)running job|submitted application |tracking url: |to track the job: `)
)

// quoted returns a line of a task's text, with a tab for a space wherever a script
// would otherwise take it for one of the client's own.
func quoted(line string) string {
	withTabs := func(words string) string { return strings.ReplaceAll(words, " ", "\t") }
	line = luigiCue.ReplaceAllStringFunc(Printable(line), withTabs)
	if mrjobRecord.MatchString(line) {
		line = mrjobMessage.ReplaceAllStringFunc(line, withTabs)
	}
	return line
}

// WriteCounters writes counters in Hadoop's layout, by group. Negative ones end
// their group, because mrjob reads no further in it.
func WriteCounters(w io.Writer, counters rpc.Counters) {
	fmt.Fprintf(w, "Counters: %d\n", len(counters))
	sorted := inOrder(counters)
	for i, c := range sorted {
		if i == 0 || c.Group != sorted[i-1].Group {
			fmt.Fprintf(w, "\t%s\n", Printable(c.Group))
		}
		fmt.Fprintf(w, "\t\t%s=%d\n", Printable(c.Name), c.Value)
	}
}

func inOrder(counters rpc.Counters) rpc.Counters {
	return slices.SortedFunc(slices.Values(counters), func(a, b rpc.Counter) int {
		bySign := cmp.Compare(uint64(a.Value)>>63, uint64(b.Value)>>63)
		return cmp.Or(strings.Compare(a.Group, b.Group), bySign, strings.Compare(a.Name, b.Name))
	})
}

// Printable makes text that others wrote safe to show within one line or
// column: it can neither break the layout nor give a terminal orders.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
