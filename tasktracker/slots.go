package tasktracker

import (
	"context"
	"slices"
	"time"

	"howdah/rpc"
)

// The JobTracker may send brief maps ahead of the slots that they will take.

// longestBatch is how long results gather while a queue keeps the slots busy.
const longestBatch = 40 * time.Millisecond

// awaitBatch holds the next heartbeat back until half of the queue is done.
func (t *Tracker) awaitBatch(ctx context.Context) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	t.mu.Lock()
	stocked := t.untold < len(t.queue)
	t.interrupt = interrupt
	t.mu.Unlock()
	if stocked {
		_ = rpc.Pause(ctx, longestBatch)
	}
}

// The rest need t.mu.

func (a *attempt) width() int { return max(a.Width, 1) }

func (t *Tracker) enqueue(a *attempt) {
	a.queued = time.Now()
	t.queue = append(t.queue, a)
	t.startQueued()
}

// startQueued starts what fits, in turn, and lets go of what was killed meanwhile.
func (t *Tracker) startQueued() {
	slots := [...]int{rpc.MapTask: t.info.MapSlots, rpc.ReduceTask: t.info.ReduceSlots}
	t.queue = slices.DeleteFunc(t.queue, func(a *attempt) bool {
		switch {
		case a.report.State != rpc.AttemptRunning || a.job.ctx.Err() != nil:
			a.giveBack()
		case t.busy[a.Slot]+a.width() <= slots[a.Slot]:
			t.busy[a.Slot] += a.width()
			t.start(a)
		default:
			return false
		}
		return true
	})
}

func (t *Tracker) vacate(a *attempt) {
	t.busy[a.Slot] -= a.width()
	t.startQueued()
}

// returnOverdue gives back the attempts that wait behind one that was not brief
// after all. Another tracker may be idle.
func (t *Tracker) returnOverdue() {
	t.queue = slices.DeleteFunc(t.queue, func(a *attempt) bool {
		if time.Since(a.queued) > rpc.QueuePatience {
			a.giveBack()
		}
		return a.report.State.Finished()
	})
}

func (a *attempt) giveBack() {
	a.cancel()
	a.report.State = rpc.AttemptKilled
}
