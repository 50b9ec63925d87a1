package dispatch

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// NewJobID takes an id that was never given out before. Only that user may submit it.
func (d *Dispatcher) NewJobID(user string) (rpc.JobID, error) {
	stamp, err := strconv.ParseInt(d.host.Now().Format("200601021504"), 10, 64)
	if err != nil {
		return rpc.JobID{}, err
	}
	id := d.draft.NextJobID(stamp)
	return id, d.apply(&state.IssueID{ID: id, User: user})
}

// Submit starts a job from state.Submission, unless it is live already. It fails
// with state.ErrStale if the job has retired, or its id was not given out.
func (d *Dispatcher) Submit(submit *state.Submit, pages []*state.Locate) error {
	spec := &submit.Spec
	if job := d.draft.Jobs[spec.ID]; job != nil {
		return submit.CheckOwner(job.User)
	}
	owner, awaited := d.draft.Awaits(spec.ID)
	if !awaited {
		return state.ErrStale
	}
	if err := cmp.Or(submit.CheckOwner(owner), d.checkQueue(spec.Queue), d.checkWelcome(&state.Job{User: submit.User}), d.checkLoad(submit), d.checkSize(spec)); err != nil {
		return err
	}
	if err := d.apply(submit); err != nil {
		return err
	}
	if len(pages) > 1 {
		d.assigner.Locating(spec.ID, true)
		d.unlocated = append(d.unlocated, pages)
	} else if len(pages) == 1 {
		d.propose(pages[0])
	}
	d.options.Log.WithField("job", spec.ID.String()).Infof("%s submitted %q, with %d maps and %d reduces", submit.User, spec.Name, spec.Maps, spec.Reduces)
	return nil
}

// Drip decides a little more of what would hold heartbeats up if it were logged all
// at once. The host calls it whenever it takes decisions for the log.
func (d *Dispatcher) Drip() {
	for logged := false; !logged && len(d.unlocated) > 0; {
		pages := d.unlocated[0]
		d.unlocated[0], logged = pages[1:], d.propose(pages[0])
		more := logged && len(pages) > 1
		if d.assigner.Locating(pages[0].Job, more); !more {
			d.unlocated = slices.Delete(d.unlocated, 0, 1)
		}
	}
}

// Kill aborts a job if it can. It returns the job's outcome, or 0 if it was not live.
func (d *Dispatcher) Kill(id rpc.JobID, user string) rpc.JobState {
	if d.propose(&state.Kill{Job: id, User: user}) {
		return rpc.JobKilled
	}
	if job := d.draft.Jobs[id]; job != nil {
		return job.Outcome
	}
	return 0
}

// Stop ends an attempt, and reports whether it was a running map or reduce.
func (d *Dispatcher) Stop(stop rpc.AttemptStop, user string) bool {
	return d.propose(&state.Stop{AttemptStop: stop, User: user})
}

// Prioritise changes a job's priority, and reports whether the job is live.
func (d *Dispatcher) Prioritise(change rpc.PriorityChange) (live bool, err error) {
	if err = d.apply(&state.Prioritise{PriorityChange: change}); errors.Is(err, state.ErrStale) {
		err = nil
	}
	return d.draft.Jobs[change.Job] != nil, err
}
