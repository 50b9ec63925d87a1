package state

import (
	"cmp"

	"howdah/rpc"
)

// The commands by which a job's course is changed from outside.

// Kill aborts a job at a user's request.
type Kill struct {
	Job  rpc.JobID
	User string
}

func (c *Kill) apply(s *State) error { return s.end(c.Job, rpc.JobKilled, "killed by "+c.User) }

// Fail aborts a job that the cluster will never be able to run.
type Fail struct {
	Job   rpc.JobID
	Cause string
}

func (c *Fail) apply(s *State) error { return s.end(c.Job, rpc.JobFailed, c.Cause) }

func (s *State) end(id rpc.JobID, outcome rpc.JobState, cause string) error {
	job := s.Jobs[id]
	if job == nil || job.decided() {
		return ErrStale
	}
	s.abort(job, outcome, cause)
	s.advance(job)
	return nil
}

// Stop ends a map's or a reduce's attempt, at a user's or the scheduler's request.
type Stop struct {
	rpc.AttemptStop
	User string
}

func (c *Stop) apply(s *State) error {
	attempt, running := s.Attempt(c.ID)
	if !running || c.ID.Task.Kind >= SlotKinds {
		return ErrStale
	}
	job := s.Jobs[c.ID.Task.Job]
	if c.Fail {
		s.effects.Killed = append(s.effects.Killed, attempt.Tracker)
		cause := "failed by " + c.User
		s.release(job, c.ID, failed(cause))
		s.fail(job, rpc.AttemptFailure{Attempt: c.ID, Tracker: attempt.Tracker, Diagnostic: cause}, Ordered)
	} else {
		s.kill(job, c.ID, "killed by "+cmp.Or(c.User, "the scheduler"))
	}
	s.advance(job)
	return nil
}

// Prioritise gives a job another priority.
type Prioritise struct{ rpc.PriorityChange }

func (c *Prioritise) apply(s *State) error {
	if !within(c.Priority, rpc.VeryLow, rpc.VeryHigh) {
		return rpc.Errorf(rpc.Refused, "%d is not a priority", c.Priority)
	}
	job := s.Jobs[c.Job]
	if job == nil || job.Spec.Priority == c.Priority {
		return ErrStale
	}
	job.Spec.Priority = c.Priority
	s.effects.Reordered = true
	return nil
}

// Abandon retires an aborted job that no tracker is there to clean up after.
// A job that is to be committed waits instead, however long that takes.
type Abandon struct{ Job rpc.JobID }

func (c *Abandon) apply(s *State) error {
	job := s.Jobs[c.Job]
	if job == nil || job.Phase != Aborting || len(job.Attempts) > 0 {
		return ErrStale
	}
	if job.Spec.Output != "" {
		job.Failure += "; no TaskTracker was there to clean up, so remove " + job.Spec.Output
	}
	s.retire(job)
	return nil
}
