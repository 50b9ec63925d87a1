package state

import (
	"errors"

	"howdah/rpc"
)

// A Decline is a tracker's word that it cannot run a job's tasks, as their user or on its platform.
// It lasts until the tracker restarts.
type Decline struct {
	Incarnation uint64
	Reason      string
}

// MayRunOn reports whether a tracker takes the job's tasks, as far as is known.
func (j *Job) MayRunOn(tracker *Tracker) bool {
	return tracker.Info.Users.Admits(j.User) && !j.DeclinedBy(tracker)
}

// DeclinedBy reports whether this incarnation of a tracker has declined the job.
func (j *Job) DeclinedBy(tracker *Tracker) bool {
	decline, ok := j.Declines[tracker.Name]
	return ok && decline.Incarnation == tracker.Info.Incarnation
}

// WhyNotOn explains why the job may not run on a tracker.
func (j *Job) WhyNotOn(tracker *Tracker) error {
	if j.DeclinedBy(tracker) {
		return errors.New(j.Declines[tracker.Name].Reason)
	}
	return tracker.Info.Users.Check(j.User)
}

// Untouched reports whether no tracker can have done anything for the job.
func (j *Job) Untouched() bool { return int(j.Tasks[rpc.SetupTask][0].Tries) == j.DeclinedSetups }

func (j *Job) noteDecline(end *End, tracker *Tracker) {
	if j.Declines == nil {
		j.Declines = map[string]Decline{}
	}
	j.Declines[tracker.Name] = Decline{tracker.Info.Incarnation, end.Diagnostic}
	if end.Attempt.Task.Kind == rpc.SetupTask {
		j.DeclinedSetups++
	}
}
