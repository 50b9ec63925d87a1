package state

import (
	"maps"
	"slices"
	"time"

	"howdah/rpc"
)

// Revival returns the commands that make a state safe to go on from, when the log
// that followed it is lost.
//
// Its live jobs may since have started other attempts, or ended, and their output
// paths may have other owners by now. So none of them may touch storage again.
func (s *State) Revival(now time.Time, cause string) (commands []Command) {
	if TimeOf(now) != s.Now {
		commands = append(commands, &Clock{Now: TimeOf(now)})
	}
	for _, job := range s.LiveJobs() {
		commands = append(commands, &WriteOff{Job: job.Spec.ID, Cause: cause})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Trackers)) {
		commands = append(commands, &LoseTracker{Name: name, Incarnation: s.Trackers[name].Info.Incarnation})
	}
	// A count of milliseconds has more digits than a date and time. So it is greater
	// than any stamp in the lost log, even one from an earlier revival of this state.
	return append(commands, &NewSeries{After: max(now.UnixMilli(), s.LastID.Stamp+1)})
}

// WriteOff retires a job as failed, with no cleanup.
type WriteOff struct {
	Job   rpc.JobID
	Cause string
}

func (c *WriteOff) apply(s *State) error {
	job := s.Jobs[c.Job]
	if job == nil {
		return ErrStale
	}
	job.Phase, job.Outcome, job.Failure = Aborting, rpc.JobFailed, c.Cause
	if job.Spec.Output != "" {
		job.Failure += "; unless " + job.Spec.Output + " has a _SUCCESS, remove it and run the job again"
	}
	for _, id := range job.AttemptIDs() {
		s.release(job, id, killed("its job was written off"))
	}
	s.retire(job)
	return nil
}

// NewSeries makes every job id from now on have a stamp after this one.
type NewSeries struct{ After int64 }

func (c *NewSeries) apply(s *State) error {
	if c.After <= s.LastID.Stamp {
		return ErrStale
	}
	s.LastID, s.Unsubmitted = rpc.JobID{Stamp: c.After}, nil
	return nil
}
