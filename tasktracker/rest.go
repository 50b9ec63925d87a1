package tasktracker

import (
	"context"
	"time"

	"howdah/rpc"
)

// rest holds the next heartbeat back for as long as the leader of a large cluster has
// said that it can do without one, or until there is news.
func (t *Tracker) rest(ctx context.Context, length time.Duration) {
	if length == 0 {
		return
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	t.mu.Lock()
	t.interrupt = interrupt
	for _, a := range t.attempts {
		if a.report.State.Finished() {
			interrupt()
		}
	}
	t.mu.Unlock()
	_ = rpc.Pause(ctx, length) // the caller checks its own context
}
