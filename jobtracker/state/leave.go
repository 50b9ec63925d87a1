package state

import (
	"slices"

	"howdah/conf"
	"howdah/rpc"
)

// A Leave is an administrator's reason to give a tracker no new task.
type Leave uint8

// The leaves. These numbers are stored.
const (
	OnDuty Leave = iota
	Drained
	// Excluded is ruled out by the hosts files.
	Excluded
)

// LeaveOf returns the Leave that a tracker is due. A [Bench] puts it into force.
func (s *State) LeaveOf(tracker *Tracker) Leave {
	switch {
	case s.Hosts != nil && !s.Hosts.Admits(tracker.Daemon()):
		return Excluded
	case s.Drained[tracker.Name]:
		return Drained
	}
	return OnDuty
}

// Daemon returns the tracker's name and address.
func (t *Tracker) Daemon() conf.Daemon { return conf.Daemon{Name: t.Name, Address: t.Info.Address} }

// NeededBy returns the jobs that would have work to redo if a tracker stopped.
func (s *State) NeededBy(tracker *Tracker) (ids []rpc.JobID) {
	for _, id := range tracker.Attempts {
		ids = append(ids, id.Task.Job)
	}
	for id, job := range s.Jobs {
		if slices.ContainsFunc(job.OutputsOn[tracker.Name], job.needs) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, rpc.JobID.Compare)
	return slices.Compact(ids)
}

// Drain marks a tracker's name as drained, or takes the mark away.
type Drain struct{ rpc.Drain }

func (c *Drain) apply(s *State) error {
	switch {
	case s.Drained[c.Tracker] != c.Undo:
		return ErrStale
	case c.Undo:
		delete(s.Drained, c.Tracker)
	default:
		s.Drained[c.Tracker] = true
	}
	return nil
}

// ListHosts records what the hosts files say, so that every leader goes by the same.
type ListHosts struct{ Lists conf.HostLists }

func (c *ListHosts) apply(s *State) error {
	if s.Hosts != nil && s.Hosts.Equal(c.Lists) {
		return ErrStale
	}
	s.Hosts = &c.Lists
	return nil
}
