package scheduler

import (
	"slices"
	"time"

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

// An offer is a tracker's free slots, for one kind of task.
type offer struct {
	now        time.Time
	tracker    *state.Tracker
	kind, slot rpc.TaskKind
	free       int
}

// AssignTasks fills a tracker's free slots, for one heartbeat. Before launch
// returns, it must apply the Launch and have the Assigner observe it.
func (a *Assigner) AssignTasks(now time.Time, tracker *state.Tracker, free state.Slots, launch func(attempt rpc.AttemptID, slot rpc.TaskKind)) {
	if !tracker.Usable() {
		return
	}
	start := func(o offer, job *state.Job, index int) {
		free[o.slot] -= tracker.Size().Width(&job.Spec, o.kind, o.slot)
		launch(rpc.AttemptID{Task: job.TaskID(o.kind, index), Try: int(job.Tasks[o.kind][index].Tries)}, o.slot)
	}
	for _, kind := range KindOrder {
		if kind == rpc.ReduceTask {
			o := offer{now, tracker, rpc.MapTask, rpc.ReduceTask, free[rpc.ReduceTask]}
			if job, index, ok := a.nextBorrower(o); ok {
				start(o, job, index)
			}
		}
		for a.demand[kind].Waiting > 0 {
			slot, ok := freeSlot(free, kind)
			if !ok {
				break
			}
			o := offer{now, tracker, kind, slot, free[slot]}
			job, index, ok := a.next(o)
			if !ok {
				break
			}
			start(o, job, index)

			// One of each a heartbeat spreads reduces out, and leaves other maps
			// to the trackers that are near them.
			if kind == rpc.ReduceTask || kind == rpc.MapTask && job.Locality(index, tracker.Info.Location) == state.OffSwitch {
				break
			}
		}
	}
}

func freeSlot(free state.Slots, kind rpc.TaskKind) (rpc.TaskKind, bool) {
	for slot := range state.SlotKinds {
		if free[slot] > 0 && state.Fits(kind, slot) {
			return slot, true
		}
	}
	return 0, false
}

// next takes the task that should get an offer.
//
// A retry goes before its job's other tasks, so that a doomed job fails soon, and
// a backup after them. Both are free of the load cap and the padding, since few
// trackers may be open to them. An outsized task is free of the cap for that reason.
func (a *Assigner) next(o offer) (*state.Job, int, bool) {
	capped, padded := a.capped(o), a.padded(o.kind)
	if capped && a.demand[o.kind].Choosy == 0 {
		return nil, 0, false
	}
	for e, width := range func(yield func(*entry, int) bool) { a.claimants(a.sieveFor(o, padded), yield) } {
		job := e.job
		if width > o.free {
			if a.reserve(e, o) {
				break
			}
			continue
		}
		index, ok := e.backlogs[o.kind].retries.take(func(index int) bool { return !a.avoids(job, index, o) })
		if !ok && (!capped || a.outsized(job, o.kind)) && (!padded || e.mayTakePadding(o.kind)) {
			index, ok = a.takeNear(e, o)
		}
		if !ok {
			index, ok = a.backupFor(e, o)
		}
		if ok {
			e.unreserve(o)
			return job, index, true
		}
	}
	return nil, 0, false
}

// reserve reports whether a tracker should keep its free slots until it has enough
// for a job's large task. One does so for each task that waits, since small tasks
// would otherwise take every slot as it came free.
func (a *Assigner) reserve(e *entry, o offer) bool {
	reserved := slices.DeleteFunc(e.reserved[o.kind], func(name string) bool { return a.usable[name] == nil })
	if !slices.Contains(reserved, o.tracker.Name) && len(reserved) < e.demand[o.kind].Waiting {
		reserved = append(reserved, o.tracker.Name)
	}
	e.reserved[o.kind] = reserved
	return slices.Contains(reserved, o.tracker.Name)
}

func (e *entry) unreserve(o offer) {
	e.reserved[o.kind] = slices.DeleteFunc(e.reserved[o.kind], func(name string) bool { return name == o.tracker.Name })
}

// widthOn returns how many of a tracker's slots a job's task takes, or 0 if it has
// none that would run there however many were free.
func (a *Assigner) widthOn(e *entry, o offer) int {
	job, retries := e.job, e.backlogs[o.kind].retries
	if a.shuns(job, o) {
		return 0
	}
	if job.Counts[o.kind][state.Waiting] == len(retries) &&
		!slices.ContainsFunc(retries, func(index int32) bool { return !a.avoids(job, int(index), o) }) {
		if _, ok := a.backupFor(e, o); !ok {
			return 0
		}
	}
	return o.tracker.Size().Width(&job.Spec, o.kind, o.slot)
}

// capped reports whether a tracker has its share of the remaining tasks. Among
// equal trackers that is ceil(remaining / trackers). Shares follow slots, so that
// tasks do not wait for a small tracker while a large one has room.
func (a *Assigner) capped(o offer) bool {
	if o.kind >= state.SlotKinds {
		return false
	}
	load := 0
	for _, id := range o.tracker.Attempts {
		if id.Task.Kind == o.kind {
			load++
		}
	}
	return load*a.slots[o.kind] >= a.demand[o.kind].Remaining()*slotsFor(o.tracker, o.kind)
}

// padded reports whether the only free slots are those that padding keeps.
func (a *Assigner) padded(kind rpc.TaskKind) bool {
	padding := a.slots[kind] * paddingPercent / 100
	return kind < state.SlotKinds && a.trackers[kind] > unpaddedTrackers && a.demand[kind].Held+padding >= a.slots[kind]
}

// mayTakePadding is true of the first job of each pool.
func (e *entry) mayTakePadding(kind rpc.TaskKind) bool { return e == e.pool.slots[kind].active[0] }

// shuns reports whether a job passes a tracker by. It must if the tracker does not
// take it; for failures there, it does so only if it has another.
func (a *Assigner) shuns(job *state.Job, o offer) bool {
	return !job.MayRunOn(o.tracker) || slices.Contains(job.Shunned, o.tracker.Name) && a.hasOthers(job, o.kind, job.Shunned)
}

// avoids reports whether a task should wait for another tracker than one where it
// has failed. It should not if its job would take no other.
func (a *Assigner) avoids(job *state.Job, index int, o offer) bool {
	failedOn := job.FailedOn[job.TaskID(o.kind, index)]
	return slices.Contains(failedOn, o.tracker.Name) && a.hasOthers(job, o.kind, slices.Concat(failedOn, job.Shunned))
}
