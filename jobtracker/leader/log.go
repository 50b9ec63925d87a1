package leader

import (
	"context"
	"time"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// An entry is the commands that share one log write.
type entry struct {
	commands  []byte
	committed chan struct{}
}

// A host is a Leader as its dispatcher sees it, with the lock held.
type host struct{ *Leader }

func (host) Now() time.Time { return time.Now() }

func (h host) Decided(command state.Command, effects state.Effects) {
	h.command.Bytes = h.command.Bytes[:0]
	state.WriteCommand(&h.command, command)
	h.enqueue(h.command.Bytes)
	h.alert(effects)
	h.totals.add(effects)
}

func (l *Leader) enqueue(command []byte) {
	if len(l.queue) == 0 || len(l.latest.commands)+len(command) > state.MaxEntrySize {
		var likely int
		if l.latest != nil {
			likely = len(l.latest.commands) * 5 / 4
		}
		l.latest = &entry{commands: make([]byte, 0, likely), committed: make(chan struct{})}
		l.queue = append(l.queue, l.latest)
	}
	l.latest.commands = append(l.latest.commands, command...)
	select {
	case l.queued <- struct{}{}:
	default:
	}
}

// gatherShare is the part of a crowd's spread for which one entry gathers
// decisions: 20 ms among 10,000 trackers, and none in a small cluster. A write costs
// as much as dozens of heartbeats.
const gatherShare = 500

// flush appends what is queued. Entries go one at a time, so that none can be
// committed without the one before it; the next fills up meanwhile.
func (l *Leader) flush(ctx context.Context) error {
	l.mu.Lock()
	queue, gathered := l.queue, time.Now().Add(rpc.Crowd(len(l.draft.Trackers)).Spread()/gatherShare)
	l.queue = nil
	l.dispatcher.Drip()
	l.unlock()
	for _, e := range queue {
		if err := l.term.Append(ctx, e.commands); err != nil {
			return err
		}
		close(e.committed)
	}
	time.Sleep(time.Until(gathered))
	return nil
}
