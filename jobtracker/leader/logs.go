package leader

import (
	"context"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// standIns is how many trackers are tried in the place of one that is gone.
const standIns = 3

// Whereabouts says who can serve an attempt's logs.
type Whereabouts struct {
	Tracker string // that ran the attempt
	Address string // of that tracker; empty if it is gone
	Running bool
	// StandIns has the addresses of some other trackers.
	StandIns []string
}

// FindLogs searches the job's attempts only if the query names no tracker.
func (l *Leader) FindLogs(ctx context.Context, query rpc.LogQuery) (w Whereabouts, err error) {
	id := query.Attempt
	if w.Tracker = query.Tracker; w.Tracker == "" {
		if w.Tracker, err = l.trackerOf(ctx, id); err != nil {
			return w, err
		}
	}
	err = l.decide(ctx, func() error {
		if job := l.draft.Jobs[id.Task.Job]; job != nil {
			_, w.Running = job.Attempts[id]
		}
		if own := l.draft.Trackers[w.Tracker]; own != nil {
			w.Address = own.Info.Address
		}
		for name, other := range l.draft.Trackers {
			if len(w.StandIns) == standIns {
				break
			} else if name != w.Tracker {
				w.StandIns = append(w.StandIns, other.Info.Address)
			}
		}
		return nil
	})
	return w, err
}

func (l *Leader) trackerOf(ctx context.Context, id rpc.AttemptID) (tracker string, err error) {
	d, err := l.detailsOf(ctx, id.Task.Job, func(job *state.Job) { tracker = job.Attempts[id].Tracker })
	if err != nil || tracker != "" {
		return tracker, err
	}
	for _, attempt := range d.ended.All(id.Task.Job) {
		if attempt.ID == id {
			return attempt.Tracker, nil
		}
	}
	return "", rpc.Errorf(rpc.Refused, "%s has launched no %s; `howdah job -history all %[1]s` lists its attempts", id.Task.Job, id)
}
