package scheduler

import (
	"slices"
	"time"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// In a large cluster, a free map slot is passed up by one small job after another
// before it comes to one with a split there. This file makes that cheap.

// A neighbourhood is the jobs that have, or had, splits on one host.
type neighbourhood struct{ jobs []neighbour }

type neighbour struct {
	*entry
	maps *queue
}

// A glance is enough of a job to tell that it would pass up a map slot.
type glance struct {
	// plain says that its waiting maps take one slot, and are neither retries nor backups.
	plain bool
	// Until fussyUntil, or a change in the job, it takes node-local slots only.
	fussyUntil time.Time
	// local has its maps in the neighbourhood seenFrom.
	seenFrom *neighbourhood
	local    *queue
}

// moveIn adds a job to the neighbourhoods of its splits.
func (a *Assigner) moveIn(e *entry) {
	for host, maps := range e.backlogs[rpc.MapTask].byHost {
		n := a.neighbourhoods[host]
		if n == nil {
			n = new(neighbourhood)
			a.neighbourhoods[host] = n
		}
		n.jobs = append(n.jobs, neighbour{e, maps})
	}
}

func (a *Assigner) moveOut(e *entry) {
	if e.backlogs[rpc.MapTask] == nil {
		return
	}
	for host := range e.backlogs[rpc.MapTask].byHost {
		n := a.neighbourhoods[host]
		if n.jobs = slices.DeleteFunc(n.jobs, func(other neighbour) bool { return other.entry == e }); len(n.jobs) == 0 {
			delete(a.neighbourhoods, host)
		}
	}
}

// A sieve picks out jobs that are sure to pass an offer up.
type sieve struct {
	offer
	padded bool
	here   *neighbourhood
}

func (a *Assigner) sieveFor(o offer, padded bool) sieve {
	s := sieve{offer: o, padded: padded}
	if o.kind == rpc.MapTask {
		s.here = a.neighbourhoods[o.tracker.Info.Location.Host]
	}
	if s.here != nil {
		for _, n := range s.here.jobs {
			n.seenFrom, n.local = s.here, n.maps
		}
	}
	return s
}

func (s *sieve) drops(e *entry) bool {
	if s.kind != rpc.MapTask || !e.plain {
		return false
	}
	near := s.here != nil && e.seenFrom == s.here && len(*e.local) > 0
	return !near && s.now.Before(e.fussyUntil) || s.padded && !e.mayTakePadding(s.kind)
}

// noteFussiness follows a job's passing up of a slot, while it waits for node-local ones.
func (a *Assigner) noteFussiness(e *entry, next int) {
	if a.nearest(e.job, next) == state.NodeLocal {
		e.fussyUntil = slices.MinFunc([]time.Time{e.since, e.witnessSince}, time.Time.Compare).Add(a.rules.LocalityWait)
	}
}
