package leader

import (
	"context"
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

const attemptsPerPage = 25_000

// details is what a live job and a retired one both have, beyond their report.
type details struct {
	conf  map[string]string
	ended state.Ledger
}

// detailsOf looks a job up. If it is live, also is called with the lock held.
func (l *Leader) detailsOf(ctx context.Context, id rpc.JobID, also func(*state.Job)) (d details, err error) {
	var job *state.Job
	err = l.decide(ctx, func() error {
		if job = l.draft.Jobs[id]; job != nil {
			also(job)
			d = details{job.Spec.Conf, job.Ended.Frozen()}
		}
		return nil
	})
	if err != nil || job != nil {
		return d, err
	}
	stored, found, err := l.history.Details(id)
	if err == nil && !found {
		err = l.notFound(ctx, id)
	}
	return details{stored.Conf, state.Ledger{Count: stored.Attempts, Rows: stored.Ledger}}, err
}

// GetJobConf implements rpc.GetJobConf.
func (l *Leader) GetJobConf(ctx context.Context, _ rpc.Peer, id rpc.JobID) (map[string]string, error) {
	d, err := l.detailsOf(ctx, id, func(*state.Job) {})
	return d.conf, err
}

// ListAttempts implements rpc.ListAttempts.
func (l *Leader) ListAttempts(ctx context.Context, _ rpc.Peer, query rpc.AttemptQuery) (page rpc.AttemptPage, err error) {
	if query.From < 0 {
		return page, rpc.Errorf(rpc.Refused, "a list of attempts has no position %d", query.From)
	}
	d, err := l.detailsOf(ctx, query.Job, func(job *state.Job) {
		if query.Packed {
			page.Running = l.dispatcher.Running(job)
		} else if job.Ended.Count-query.From <= attemptsPerPage {
			page.Running, page.Pending = l.dispatcher.Running(job), job.Pending()
		}
	})
	slices.SortFunc(page.Running, func(a, b rpc.AttemptStatus) int { return a.ID.Compare(b.ID) })
	if query.Packed {
		page.Packed, page.PackedCount = d.ended.Rows, d.ended.Count
		return page, err
	}
	for position, attempt := range d.ended.All(query.Job) {
		if page.More = len(page.Ended) == attemptsPerPage; page.More {
			break
		}
		if position >= query.From {
			page.Ended = append(page.Ended, attempt)
		}
	}
	return page, err
}

// StopAttempt implements rpc.StopAttempt.
func (l *Leader) StopAttempt(ctx context.Context, user rpc.Peer, stop rpc.AttemptStop) (rpc.Empty, error) {
	var stopped bool
	d, err := l.detailsOf(ctx, stop.ID.Task.Job, func(*state.Job) { stopped = l.dispatcher.Stop(stop, user.Name) })
	if err != nil || stopped {
		return rpc.Empty{}, err
	}
	// This may be a repeat of a call whose reply was lost.
	for _, attempt := range d.ended.All(stop.ID.Task.Job) {
		if attempt.ID == stop.ID && (attempt.State == rpc.AttemptFailed && stop.Fail || attempt.State == rpc.AttemptKilled && !stop.Fail) {
			return rpc.Empty{}, nil
		}
	}
	return rpc.Empty{}, rpc.Errorf(rpc.Refused, "%v is not a running map or reduce; `howdah job -list-attempt-ids` lists those that are", stop.ID)
}
