package scheduler

import (
	"time"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

const (
	// A tracker's queue grows while maps go from launch to end within briefMap, and
	// keeps its length while they do within tolerableMap.
	briefMap, tolerableMap = 100 * time.Millisecond, 200 * time.Millisecond
	// queueDepth is how many may be queued for each slot.
	queueDepth = 256
)

// A Credit is how many of a job's maps a tracker has earned for its queue.
type Credit struct {
	job  rpc.JobID
	maps int
}

// Earn takes in an attempt that has just succeeded, and how long ago it was launched.
func (c *Credit) Earn(id rpc.AttemptID, took time.Duration) {
	if id.Task.Kind != rpc.MapTask || took > tolerableMap {
		return
	}
	if id.Task.Job != c.job {
		*c = Credit{job: id.Task.Job}
	}
	if c.maps++; took <= briefMap {
		c.maps++
	}
}

// QueueMaps gives a tracker maps to start as its slots come free, if they are so
// brief that a heartbeat and a log write for each would take longer than they do.
// That is only for a job that no other competes with, and that has no limit.
// launch is as in AssignTasks.
func (a *Assigner) QueueMaps(tracker *state.Tracker, credit Credit, launch func(rpc.AttemptID)) {
	const kind = rpc.MapTask
	pools := a.waiting[kind]
	if credit.maps == 0 || len(pools) != 1 || len(pools[0].slots[kind].waiting) != 1 || a.demand[kind].Choosy > 0 ||
		a.demand[rpc.SetupTask].Waiting+a.demand[rpc.CleanupTask].Waiting > 0 {
		return
	}
	e := pools[0].slots[kind].waiting[0]
	job, b := e.job, e.backlogs[kind]
	limited := e.pool.Most[kind].Slots != conf.NoLimit || e.pool.UserFactor != 0
	if limited || job.Spec.ID != credit.job || len(job.Shunned) > 0 || !tracker.Usable() || !job.MayRunOn(tracker) || !job.Fills(tracker) {
		return
	}
	// Towards the job's end the queues get shorter, so that trackers finish together.
	depth := min(job.Counts[kind][state.Waiting]/(2*a.slots[kind]), queueDepth)
	for range min(credit.maps, (depth+1)*tracker.Info.MapSlots-len(tracker.Attempts)) {
		index, ok := b.take(b.byHost[tracker.Info.Location.Host])
		if !ok {
			index, ok = b.take(&b.anywhere)
		}
		if !ok {
			return
		}
		launch(rpc.AttemptID{Task: job.TaskID(kind, index), Try: int(job.Tasks[kind][index].Tries)})
	}
}
