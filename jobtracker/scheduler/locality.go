package scheduler

import (
	"slices"
	"time"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A patience is how long a job has passed up slots that are far from its splits.
// It takes rack-local ones after one LocalityWait, and any after two.
type patience struct {
	// reach is how far away its latest map went. The next may go as far at once.
	reach state.Locality
	// since is when it first passed up a slot after that map; zero if it has not.
	since time.Time

	// A job whose few near trackers keep taking maps never waits long since its
	// latest, though the rest of the cluster may stand idle. The witness tells: it
	// is a tracker that was passed up at witnessSince, and has had no launch since.
	witness      *state.Tracker
	sequence     uint64
	witnessSince time.Time
	// announced is the reach that idle trackers were last offered work under.
	announced state.Locality
}

func (p *patience) passUp(o offer) {
	if p.since.IsZero() {
		p.since = o.now
	}
	if p.witness == nil {
		p.witness, p.sequence, p.witnessSince = o.tracker, o.tracker.Sequence, o.now
	}
}

// reachOf returns how far from their splits a job's maps may go now.
func (a *Assigner) reachOf(e *entry, now time.Time) state.Locality {
	wait := a.rules.LocalityWait
	if wait == 0 || e.borrowing || now.Before(e.pool.slots[rpc.MapTask].fedUntil) {
		return state.OffSwitch
	}
	if w := e.witness; w != nil && (w.Sequence != e.sequence || a.usable[w.Name] != w) {
		e.witness = nil
	}
	steps := func(from state.Locality, since time.Time) state.Locality {
		return state.Locality(min(time.Duration(from)+max(now.Sub(since), 0)/wait, time.Duration(state.OffSwitch)))
	}
	reach := e.reach
	if !e.since.IsZero() {
		reach = steps(reach, e.since)
	}
	if e.witness != nil {
		reach = max(reach, steps(state.NodeLocal, e.witnessSince))
	}
	return reach
}

// takeNear returns the nearest of a job's tasks that have never failed, unless it
// is worth waiting for a nearer tracker.
func (a *Assigner) takeNear(e *entry, o offer) (int, bool) {
	b, at := e.backlogs[o.kind], o.tracker.Info.Location
	if index, ok := b.take(b.byHost[at.Host]); ok {
		e.reach, e.since = state.NodeLocal, time.Time{}
		return index, true
	}
	if index, ok := b.take(&b.anywhere); ok {
		return index, true
	}
	next, ok := b.peek(&b.located)
	if !ok {
		return 0, false
	}

	reach := a.reachOf(e, o.now)
	for distance, q := range [...]*queue{state.RackLocal: b.byRack[at.Rack], state.OffSwitch: &b.located} {
		if index, ok := b.peek(q); ok && state.Locality(distance) <= max(reach, a.nearest(e.job, index)) {
			if state.Locality(distance) <= reach {
				e.reach, e.since = state.Locality(distance), time.Time{}
			}
			return b.take(q)
		}
	}
	if e.passUp(o); reach == state.NodeLocal {
		a.noteFussiness(e, next)
	}
	return 0, false
}

// nearest returns how near any tracker is to a split. No wait would find a nearer one.
func (a *Assigner) nearest(job *state.Job, split int) state.Locality {
	replicas, places := job.Placement.Of(split), job.Placement.Places
	switch {
	case slices.ContainsFunc(replicas, func(i int32) bool { return a.hosts[places[i].Host] > 0 }):
		return state.NodeLocal
	case slices.ContainsFunc(replicas, func(i int32) bool { return a.racks[places[i].Rack] > 0 }):
		return state.RackLocal
	}
	return state.OffSwitch
}

// losePatience has idle trackers offered work when a job's wait for nearer ones ends.
func (a *Assigner) losePatience(e *entry, now time.Time) {
	if e.demand[rpc.MapTask].Waiting == 0 {
		e.patience = patience{}
		return
	}
	reach := a.reachOf(e, now)
	a.news, e.announced = a.news || reach > e.announced, reach
}
