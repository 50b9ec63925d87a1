package leader

import (
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A Census counts what a cluster has.
type Census struct {
	Term uint64
	// Trackers is by rpc.TaskTrackerStatus.State.
	Trackers    map[string]int64
	Slots, Busy [state.SlotKinds]int64
	Queues      map[string]*QueueCensus
	Totals
}

// A QueueCensus counts a queue's live jobs, and their tasks.
type QueueCensus struct {
	Jobs             int64
	Waiting, Running [state.SlotKinds]int64
}

// Totals count what has happened in a term.
type Totals struct {
	Jobs [rpc.JobKilled + 1]int64 // that have finished, by state
	Lost int64                    // trackers
}

func (t *Totals) add(effects state.Effects) {
	if effects.Retired != nil {
		t.Jobs[effects.Retired.Status.State]++
	}
	if effects.Lost != nil {
		t.Lost++
	}
}

// Census does not wait for the log, so that it answers when Raft is in trouble.
func (l *Leader) Census() Census {
	c := Census{Term: l.term.Number(), Queues: map[string]*QueueCensus{}, Trackers: map[string]int64{"active": 0}}
	for _, tracker := range l.countJobs(&c) {
		standing, _ := tracker.State()
		c.Trackers[standing]++
		c.Slots[rpc.MapTask] += int64(tracker.MapSlots)
		c.Slots[rpc.ReduceTask] += int64(tracker.ReduceSlots)
		c.Busy[rpc.MapTask] += int64(tracker.RunningMaps)
		c.Busy[rpc.ReduceTask] += int64(tracker.RunningReduces)
	}
	return c
}

// countJobs does the part of a Census that needs the lock.
func (l *Leader) countJobs(c *Census) []rpc.TaskTrackerStatus {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.Totals = l.totals
	for _, queue := range l.dispatcher.Queues() {
		c.Queues[queue.Name] = new(QueueCensus)
	}
	for _, job := range l.draft.Jobs {
		if c.Queues[job.Spec.Queue] == nil { // it has since been removed
			c.Queues[job.Spec.Queue] = new(QueueCensus)
		}
		queue := c.Queues[job.Spec.Queue]
		queue.Jobs++
		for kind := range state.SlotKinds {
			queue.Waiting[kind] += int64(job.Counts[kind][state.Waiting])
			queue.Running[kind] += int64(job.Counts[kind][state.Running])
		}
	}
	return l.dispatcher.Trackers()
}
