// Package state is the JobTracker's replicated core: the live jobs with their
// tasks and attempts, and the TaskTrackers that run them.
//
// It is a deterministic state machine. A [Command] goes in and [Effects] come
// out; there is no clock, goroutine, randomness or I/O, and no result depends on
// the order of a map. So replicas that apply the same commands are equal.
//
// Fields are exported to be read and stored. Only [State.Apply] changes them.
package state

import (
	"errors"
	"maps"
	"slices"

	"howdah/conf"
	"howdah/rpc"
)

// State is everything that the JobTrackers agree on, apart from retired jobs.
type State struct {
	// Now is when the commands since the latest Clock were decided.
	Now Time
	// LastID is the latest job id that was given out.
	LastID rpc.JobID
	// Unsubmitted has, in order, the ids that were given out and not yet used.
	Unsubmitted []IssueID
	// Submissions counts the jobs that were ever submitted.
	Submissions uint64
	// RetainedJobs is how many retired jobs every replica's history keeps.
	RetainedJobs int

	Jobs     map[rpc.JobID]*Job
	Trackers map[string]*Tracker
	// Departed has each tracker's latest lost incarnations, which cannot rejoin.
	Departed map[string][]uint64
	// Drained has the names of the trackers that an administrator has drained.
	Drained map[string]bool
	// Hosts is nil until the hosts files are first read. It is replaced, never changed.
	Hosts *conf.HostLists
	// Revoked is replaced and never changed, so copies of the state share it.
	Revoked rpc.Revocations

	effects Effects // of the command that is being applied
}

// Effects is what a command did that those outside the state must act on.
type Effects struct {
	// Changed has the live jobs that the command touched.
	Changed []*Job
	// Requeued has the tasks that are waiting to run again.
	Requeued []rpc.TaskID
	// Killed names the trackers that have an attempt to kill.
	Killed []string
	// Joined and Lost are trackers that came and went. One command may do both.
	Joined, Lost *Tracker
	// Benched is a tracker whose reasons to get no task have changed.
	Benched *Tracker
	// Reordered says that a job's priority has changed.
	Reordered bool
	// Revoked says that more certificates are.
	Revoked bool
	// Retired is a job that has left the state.
	Retired *Retirement
}

// A Retirement is the last word on a job.
type Retirement struct {
	rpc.JobReport
	Conf  map[string]string
	Ended Ledger
}

// A Command is one of the leader's decisions.
type Command interface {
	// apply changes nothing if it returns an error.
	apply(s *State) error
}

// ErrStale rejects a command that was applied before, or that events overtook.
var ErrStale = errors.New("the command no longer applies")

// New returns the state of a cluster to which nothing has happened.
func New() *State {
	return &State{
		Jobs:     map[rpc.JobID]*Job{},
		Trackers: map[string]*Tracker{},
		Departed: map[string][]uint64{},
		Drained:  map[string]bool{},
	}
}

// Apply carries out a command, or rejects it and changes nothing.
// Applying a command twice has the effect of applying it once.
func (s *State) Apply(c Command) (Effects, error) {
	err := c.apply(s)
	effects := s.effects
	s.effects = Effects{}
	return effects, err
}

// Clone returns a copy that later commands to either do not affect.
func (s *State) Clone() *State {
	clone := *s
	clone.Unsubmitted = slices.Clone(s.Unsubmitted)
	clone.Jobs = cloneValues(s.Jobs, (*Job).clone)
	clone.Trackers = cloneValues(s.Trackers, (*Tracker).clone)
	clone.Departed = cloneValues(s.Departed, slices.Clone)
	clone.Drained = maps.Clone(s.Drained)
	return &clone
}

// LiveJobs returns the jobs that have not retired, in the order of their ids.
func (s *State) LiveJobs() []*Job {
	return slices.SortedFunc(maps.Values(s.Jobs), func(a, b *Job) int { return a.Spec.ID.Compare(b.Spec.ID) })
}

func (s *State) touch(job *Job) { s.effects.Changed = append(s.effects.Changed, job) }

func cloneValues[K comparable, V any](from map[K]V, clone func(V) V) map[K]V {
	to := make(map[K]V, len(from))
	for key, value := range from {
		to[key] = clone(value)
	}
	return to
}

// Clock dates the commands that follow it. The time may go back, when a new
// leader's clock is behind the old one's.
type Clock struct{ Now Time }

func (c *Clock) apply(s *State) error {
	if c.Now == s.Now {
		return ErrStale
	}
	s.Now = c.Now
	return nil
}

// Retain sets how many retired jobs the history keeps. It is logged so that
// replicas expire the same jobs, whatever their own settings.
type Retain struct{ Jobs int }

func (c *Retain) apply(s *State) error {
	if c.Jobs == s.RetainedJobs {
		return ErrStale
	}
	s.RetainedJobs = c.Jobs
	return nil
}
