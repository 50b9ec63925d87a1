package dispatch

import (
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// checkWelcome fails if there are trackers, and none of them takes a job.
func (d *Dispatcher) checkWelcome(job *state.Job) error {
	var example *state.Tracker
	for _, tracker := range d.draft.Trackers {
		if job.MayRunOn(tracker) {
			return nil
		}
		if example == nil || tellsMore(job, tracker, example) {
			example = tracker
		}
	}
	if example == nil {
		return nil
	}
	return rpc.Errorf(rpc.Refused, "no TaskTracker may run the jobs of %s; %s says: %v", job.User, example.Name, job.WhyNotOn(example))
}

// tellsMore prefers the reason of a tracker that was open to the job, and tried.
func tellsMore(job *state.Job, a, b *state.Tracker) bool {
	if job.DeclinedBy(a) != job.DeclinedBy(b) {
		return job.DeclinedBy(a)
	}
	return a.Name < b.Name
}

// failIfUnwelcome ends a job that no tracker takes. One that has begun, on a tracker
// that has since gone, waits for its return unless it is killed.
func (d *Dispatcher) failIfUnwelcome(job *state.Job) {
	switch err := d.checkWelcome(job); {
	case err == nil:
	case job.Untouched():
		d.propose(&state.Fail{Job: job.Spec.ID, Cause: err.Error()})
	default:
		d.propose(&state.Abandon{Job: job.Spec.ID})
	}
}

// noteDecline follows the end of an attempt whose tracker declined its job.
func (d *Dispatcher) noteDecline(end *state.End) {
	id := end.Attempt.Task.Job
	d.options.Log.WithField("job", id.String()).Warnf("%s declines the job: %q", end.Tracker, end.Diagnostic)
	if job := d.draft.Jobs[id]; job != nil {
		d.failIfUnwelcome(job)
	}
}

// failUnwelcome gives the trackers of a cluster that is starting the time to join.
func (d *Dispatcher) failUnwelcome() {
	for _, job := range d.draft.LiveJobs() {
		if d.expired(job.Submitted.Local()) {
			d.failIfUnwelcome(job)
		}
	}
}
