package scheduler

import (
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

const (
	// paddingPercent of the slots is kept for retries, in a cluster of more than
	// unpaddedTrackers.
	paddingPercent   = 1
	unpaddedTrackers = 3
)

// KindOrder is the order in which kinds of task go out: it ends and starts jobs
// before it feeds the running ones.
var KindOrder = [...]rpc.TaskKind{rpc.CleanupTask, rpc.SetupTask, rpc.MapTask, rpc.ReduceTask}

// AssignTasks fills a tracker's free slots, for one heartbeat. Before launch
// returns, it must apply the Launch and have the Assigner observe it.
func (a *Assigner) AssignTasks(tracker *state.Tracker, free state.Slots, launch func(attempt rpc.AttemptID, slot rpc.TaskKind)) {
	for _, kind := range KindOrder {
		for load := loadOf(tracker, kind); a.demand[kind].Waiting > 0; load++ {
			slot, ok := freeSlot(free, kind)
			if !ok {
				break
			}
			job, index, ok := a.next(tracker, kind, load)
			if !ok {
				break
			}
			free[slot]--
			launch(rpc.AttemptID{Task: job.TaskID(kind, index), Try: int(job.Tasks[kind][index].Tries)}, slot)

			// One of each a heartbeat spreads reduces out, and leaves other maps
			// to the trackers that are near them.
			if kind == rpc.ReduceTask || kind == rpc.MapTask && job.Placement.Locality(index, tracker.Info.Location) == state.OffSwitch {
				break
			}
		}
	}
}

func loadOf(tracker *state.Tracker, kind rpc.TaskKind) (load int) {
	for _, id := range tracker.Attempts {
		if id.Task.Kind == kind {
			load++
		}
	}
	return load
}

func freeSlot(free state.Slots, kind rpc.TaskKind) (rpc.TaskKind, bool) {
	for slot := range state.SlotKinds {
		if free[slot] > 0 && state.Fits(kind, slot) {
			return slot, true
		}
	}
	return 0, false
}

// next takes the task that a tracker should run, given how many of the kind it has.
//
// A retry goes before its job's other tasks, so that a doomed job fails soon. It
// is free of the load cap and the padding, since few trackers may be open to it.
func (a *Assigner) next(tracker *state.Tracker, kind rpc.TaskKind, load int) (*state.Job, int, bool) {
	capped, padded := a.capped(tracker, kind, load), a.padded(kind)
	for job, privileged := range a.scheduler.Order(kind) {
		b := a.jobs[job.Spec.ID].backlogs[kind]
		if index, ok := b.retries.take(func(index int) bool { return !a.avoids(b.failedOn(index), tracker, kind) }); ok {
			return job, index, true
		}
		if !capped && (privileged || !padded) {
			if index, ok := b.takeNearest(tracker.Info.Location); ok {
				return job, index, true
			}
		} else if a.demand[kind].Retries == 0 {
			break
		}
	}
	return nil, 0, false
}

// capped reports whether a tracker has its share of the remaining tasks. Among
// equal trackers that is ceil(remaining / trackers). Shares follow slots, so that
// tasks do not wait for a small tracker while a large one has room.
func (a *Assigner) capped(tracker *state.Tracker, kind rpc.TaskKind, load int) bool {
	return kind < state.SlotKinds && load*a.slots[kind] >= a.demand[kind].Remaining()*slotsFor(tracker, kind)
}

// padded reports whether the only free slots are those that padding keeps.
func (a *Assigner) padded(kind rpc.TaskKind) bool {
	padding := a.slots[kind] * paddingPercent / 100
	return kind < state.SlotKinds && a.trackers[kind] > unpaddedTrackers && a.demand[kind].Running+padding >= a.slots[kind]
}

// avoids reports whether a task that failed on some trackers should wait for
// another than this one. It should not if it has failed on all that could run it.
func (a *Assigner) avoids(failedOn []string, tracker *state.Tracker, kind rpc.TaskKind) bool {
	if !slices.Contains(failedOn, tracker.Name) {
		return false
	}
	tried := 0
	for i, name := range failedOn {
		if live := a.state.Trackers[name]; live != nil && slotsFor(live, kind) > 0 && slices.Index(failedOn, name) == i {
			tried++
		}
	}
	return tried < a.trackers[kind]
}
