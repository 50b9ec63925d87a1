package dispatch

import (
	"fmt"
	"maps"
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// progressSample is about how many of a job's running tasks of a kind are looked at.
// If there are more, these stand for the rest.
const progressSample = 1000

// Status sums up a live job, with the progress of its running attempts.
func (d *Dispatcher) Status(job *state.Job) rpc.JobStatus {
	status := job.Status(state.UnderWay{d.underWay(job, rpc.MapTask), d.underWay(job, rpc.ReduceTask)})
	if d.assigner.Usable() == 0 {
		status.Waiting, status.Stuck = d.holdUp(), true
	} else {
		status.Waiting, status.Stuck = d.assigner.Explain(job)
	}
	return status
}

func (d *Dispatcher) underWay(job *state.Job, kind rpc.TaskKind) (sum float64) {
	running := job.Counts[kind][state.Running]
	if running == 0 {
		return 0
	}
	stride := 1 + running/progressSample
	furthest := map[int]float64{} // of a task and its backup
	for id := range job.Attempts {
		if task := id.Task; task.Kind == kind && task.Index%stride == 0 {
			furthest[task.Index] = max(furthest[task.Index], d.activityOf(id).Progress)
		}
	}
	for _, progress := range furthest {
		sum += progress
	}
	return sum * float64(running) / float64(max(len(furthest), 1))
}

// holdUp says why no tracker is usable. Each job's status asks, so it describes only one.
func (d *Dispatcher) holdUp() string {
	var first *state.Tracker
	for name, tracker := range d.draft.Trackers {
		if (tracker.Unhealthy != "" || tracker.Leave != state.OnDuty) && (first == nil || name < first.Name) {
			first = tracker
		}
	}
	switch {
	case first == nil:
		return "the cluster has no TaskTracker"
	case first.Unhealthy != "":
		return fmt.Sprintf("no TaskTracker is healthy; %s says: %s", first.Name, first.Unhealthy)
	}
	var status rpc.TaskTrackerStatus
	d.describeLeave(first, &status)
	return fmt.Sprintf("no TaskTracker takes tasks; %s is %s", first.Name, status.Leave)
}

// Running describes a job's attempts that have not ended, in no order.
func (d *Dispatcher) Running(job *state.Job) []rpc.AttemptStatus {
	running := make([]rpc.AttemptStatus, 0, len(job.Attempts))
	for id, attempt := range job.Attempts {
		heard := d.sessions[attempt.Tracker].active.of(id)
		running = append(running, rpc.AttemptStatus{
			ID: id, Tracker: attempt.Tracker, Backup: attempt.Backup, Started: attempt.Started.Local(),
			Locality: attempt.Locality.String(), Progress: heard.Progress, Status: heard.status,
		})
	}
	return running
}

// Trackers describes the trackers, in the order of their names.
func (d *Dispatcher) Trackers() (all []rpc.TaskTrackerStatus) {
	for _, name := range slices.Sorted(maps.Keys(d.sessions)) {
		s := d.sessions[name]
		info, busy := s.tracker.Info, s.tracker.Busy
		all = append(all, rpc.TaskTrackerStatus{
			Name: name, Address: info.Address, Rack: info.Location.Rack, Platform: info.Platform, Heard: s.heard,
			MapSlots: info.MapSlots, ReduceSlots: info.ReduceSlots,
			RunningMaps: busy[rpc.MapTask], RunningReduces: busy[rpc.ReduceTask],
			Unhealthy: s.tracker.Unhealthy, Blacklisted: s.tracker.Blacklisted,
		})
		d.describeLeave(s.tracker, &all[len(all)-1])
	}
	return all
}

// Queues describes the queues.
func (d *Dispatcher) Queues() (all []rpc.QueueStatus) {
	for _, queue := range d.options.Sharing.Queues {
		all = append(all, rpc.QueueStatus{Name: queue.Name, Stopped: queue.Stopped, Info: d.assigner.Describe(queue.Name)})
	}
	return all
}
