package leader

import (
	"context"
	"errors"
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// NewJobID implements rpc.NewJobID.
func (l *Leader) NewJobID(ctx context.Context, user rpc.Peer, _ rpc.Empty) (id rpc.JobID, err error) {
	err = l.decide(ctx, func() (err error) {
		id, err = l.dispatcher.NewJobID(user.Name)
		return err
	})
	return id, err
}

// SubmitJob implements rpc.SubmitJob.
func (l *Leader) SubmitJob(ctx context.Context, user rpc.Peer, spec rpc.JobSpec) (rpc.Empty, error) {
	spec.Secrets = l.options.Sealer.Seal(spec.ID, spec.Secrets)
	submit, pages, err := state.Submission(spec, user.Name)
	if err != nil {
		return rpc.Empty{}, err
	}
	err = l.decide(ctx, func() error { return l.dispatcher.Submit(submit, pages) })
	if errors.Is(err, state.ErrStale) {
		var report rpc.JobReport
		if report, err = l.retired(ctx, spec.ID); err == nil {
			err = submit.CheckOwner(report.Status.User)
		} else if rpc.CodeOf(err) == rpc.NotFound {
			err = rpc.Errorf(rpc.Refused, "%v is not an id that this cluster has lately given out", spec.ID)
		}
	}
	return rpc.Empty{}, err
}

// GetJob implements rpc.GetJob.
func (l *Leader) GetJob(ctx context.Context, _ rpc.Peer, query rpc.JobQuery) (report rpc.JobReport, err error) {
	if query.SeenFailures < 0 {
		return report, rpc.Errorf(rpc.Refused, "%d failures cannot have been seen", query.SeenFailures)
	}
	parking, cancel := context.WithTimeout(ctx, rpc.MaxPark)
	defer cancel()
	var job *state.Job
	err = l.decide(ctx, func() error {
		for wait := query.Park; ; {
			if job = l.draft.Jobs[query.ID]; job == nil {
				return nil
			}
			if !wait || len(job.Failures) > query.SeenFailures {
				report = job.Report(l.dispatcher.Status(job))
				return nil
			}
			wait = l.park(parking, l.watch(query.ID).failures.next(len(job.Failures)))
		}
	})
	if err == nil && job == nil {
		report, err = l.retired(ctx, query.ID)
	}
	report.Failures = report.Failures[min(query.SeenFailures, len(report.Failures)):]
	return report, err
}

// Ownership returns enough of a live or retired job's status to judge who may touch it.
func (l *Leader) Ownership(ctx context.Context, id rpc.JobID) (status rpc.JobStatus, err error) {
	var job *state.Job
	err = l.decide(ctx, func() error {
		if job = l.draft.Jobs[id]; job != nil {
			status = job.Status(state.UnderWay{})
		}
		return nil
	})
	if err != nil || job != nil {
		return status, err
	}
	report, err := l.retired(ctx, id)
	return report.Status, err
}

// retired looks for a job that a finished decide did not find among the live.
func (l *Leader) retired(ctx context.Context, id rpc.JobID) (rpc.JobReport, error) {
	report, found, err := l.history.Job(id)
	if err != nil || found {
		return report, err
	}
	return report, l.notFound(ctx, id)
}

func (l *Leader) notFound(ctx context.Context, id rpc.JobID) error {
	if err := l.verify(ctx); err != nil {
		return err
	}
	return rpc.Errorf(rpc.NotFound, "there is no %v; `howdah job -list all` lists the jobs that the cluster remembers", id)
}

// ListJobs implements rpc.ListJobs.
func (l *Leader) ListJobs(ctx context.Context, _ rpc.Peer, filter rpc.JobFilter) (jobs []rpc.JobStatus, err error) {
	err = l.decide(ctx, func() error {
		for _, job := range l.draft.LiveJobs() {
			jobs = append(jobs, l.dispatcher.Status(job))
		}
		return nil
	})
	if err != nil || !filter.All {
		return jobs, err
	}
	retired, err := l.history.Jobs()
	// A job that retired just now is in both lists, and the history's word is later.
	jobs = append(retired, jobs...)
	slices.SortStableFunc(jobs, func(a, b rpc.JobStatus) int { return a.ID.Compare(b.ID) })
	return slices.CompactFunc(jobs, func(a, b rpc.JobStatus) bool { return a.ID == b.ID }), err
}

// KillJob implements rpc.KillJob.
func (l *Leader) KillJob(ctx context.Context, user rpc.Peer, id rpc.JobID) (rpc.Empty, error) {
	var outcome rpc.JobState
	err := l.decide(ctx, func() error {
		outcome = l.dispatcher.Kill(id, user.Name)
		return nil
	})
	if err == nil && outcome == 0 {
		var report rpc.JobReport
		report, err = l.retired(ctx, id)
		outcome = report.Status.State
	}
	switch {
	case err != nil || outcome == rpc.JobKilled:
		return rpc.Empty{}, err
	case outcome == rpc.JobFailed:
		return rpc.Empty{}, rpc.Errorf(rpc.Refused, "%v cannot be killed: it has failed already", id)
	default:
		return rpc.Empty{}, rpc.Errorf(rpc.Refused, "%v cannot be killed: its output is being committed, or has been", id)
	}
}

// SetPriority implements rpc.SetPriority.
func (l *Leader) SetPriority(ctx context.Context, _ rpc.Peer, change rpc.PriorityChange) (rpc.Empty, error) {
	var live bool
	err := l.decide(ctx, func() (err error) {
		live, err = l.dispatcher.Prioritise(change)
		return err
	})
	if err == nil && !live {
		if _, err = l.retired(ctx, change.Job); err == nil {
			err = rpc.Errorf(rpc.Refused, "the priority of %v cannot be changed: it has finished", change.Job)
		}
	}
	return rpc.Empty{}, err
}
