package dispatch

import (
	"container/list"
	"slices"
	"time"

	"howdah/jobtracker/scheduler"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A session is what this leader has heard from a tracker. There is one for each
// tracker in the draft.
type session struct {
	tracker *state.Tracker
	// heard is false until the tracker has sent this leader a heartbeat.
	heard bool
	// calls counts its heartbeats that are being answered. If there is none, it
	// has been silent from silentSince.
	calls       int
	silentSince time.Time
	// listening is since when it could have been heard, and told what to do.
	listening time.Time
	// crowd is what it was last told of the cluster's size.
	crowd rpc.Crowd

	// These are from its latest heartbeat.
	sequence uint64
	active   activities
	jobs     []rpc.JobID

	// parked is that heartbeat, while it waits for orders.
	parked *Call
	// idle has its places in Dispatcher.idle.
	idle [state.SlotKinds]*list.Element
}

// admit gives a tracker a whole expiry interval from now, whatever earlier
// leaders last heard of it.
func (d *Dispatcher) admit(tracker *state.Tracker) {
	now := d.host.Now()
	s, host := &session{tracker: tracker, silentSince: now, listening: now, sequence: tracker.Sequence}, tracker.Info.Location.Host
	d.sessions[tracker.Name], d.byHost[host] = s, append(d.byHost[host], s)
}

func (d *Dispatcher) dismiss(tracker *state.Tracker) {
	s, host := d.sessions[tracker.Name], tracker.Info.Location.Host
	d.release(s)
	delete(d.sessions, tracker.Name)
	if d.byHost[host] = slices.DeleteFunc(d.byHost[host], func(other *session) bool { return other == s }); len(d.byHost[host]) == 0 {
		delete(d.byHost, host)
	}
}

// owns reports whether the draft has an attempt as running on the session's tracker.
func (d *Dispatcher) owns(s *session, id rpc.AttemptID) bool {
	// A short list is quicker to search than a large job's map, which no cache holds.
	const short = 32
	if len(s.tracker.Attempts) <= short {
		return slices.Contains(s.tracker.Attempts, id)
	}
	attempt, ok := d.draft.Attempt(id)
	return ok && attempt.Tracker == s.tracker.Name
}

// stopping reports whether a logged attempt has been told to end.
func (d *Dispatcher) stopping(id rpc.AttemptID) bool {
	return id.Task.Kind == rpc.SetupTask && d.draft.Jobs[id.Task.Job].Attempts[id].Stopping
}

// freeSlots leaves out the slots of logged attempts, which may not have started
// yet, and of reported ones, which may not have died yet.
func (d *Dispatcher) freeSlots(s *session) state.Slots {
	free := s.tracker.Slots()
	for slot, busy := range s.tracker.Busy {
		free[slot] -= busy
	}
	for _, a := range s.active {
		if !d.owns(s, a.id) {
			free[a.slot] -= a.width
		}
	}
	return free
}

// sated reports whether a tracker has no map slot free, and no other that is wanted.
func (d *Dispatcher) sated(s *session) bool {
	free := d.freeSlots(s)
	return free[rpc.MapTask] <= 0 && (free[rpc.ReduceTask] <= 0 || !d.assigner.Wants(rpc.ReduceTask))
}

// spared reports whether new work could do without a tracker that is still at work:
// nothing waits, and more are idle than one offer would wake.
func (d *Dispatcher) spared(s *session) bool {
	return d.idle[rpc.MapTask].Len() > maxWoken && len(s.tracker.Attempts) > 0 && !d.assigner.Wants(rpc.MapTask) && !d.assigner.Wants(rpc.ReduceTask)
}

// assign fills a tracker's free slots, and reports whether it launched anything.
func (d *Dispatcher) assign(s *session) (launched bool) {
	d.assigner.AssignTasks(d.host.Now(), s.tracker, d.freeSlots(s), func(id rpc.AttemptID, slot rpc.TaskKind) {
		d.launch(s, state.Launch{Attempt: id, Slot: slot})
		if attempt, _ := d.draft.Attempt(id); attempt.Backup {
			d.options.Log.WithField("attempt", id).Infof("%v is slow, so %s runs a backup", id.Task, s.tracker.Name)
		}
		launched = true
	})
	return launched
}

// queueMaps tops up the queue of a tracker whose heartbeat has finished maps.
func (d *Dispatcher) queueMaps(s *session, credit scheduler.Credit) {
	d.assigner.QueueMaps(s.tracker, credit, func(id rpc.AttemptID) {
		d.launch(s, state.Launch{Attempt: id, Slot: rpc.MapTask, Queued: true})
	})
}

func (d *Dispatcher) launch(s *session, launch state.Launch) {
	launch.Tracker, launch.Sequence = s.tracker.Name, s.sequence
	if err := d.apply(&launch); err != nil {
		panic("dispatch: the scheduler chose " + launch.Attempt.String() + " for " + launch.Tracker + ", and the state rejects that: " + err.Error())
	}
}

// hold parks a session's latest heartbeat, open to offers of work.
func (d *Dispatcher) hold(s *session, call *Call) {
	s.parked = call
	for slot, free := range d.freeSlots(s) {
		if free > 0 {
			s.idle[slot] = d.idle[slot].PushBack(s)
		}
	}
}

// release wakes a session's parked heartbeat, if it has one.
func (d *Dispatcher) release(s *session) {
	if s.parked == nil {
		return
	}
	s.parked.wake()
	s.parked = nil
	for slot, place := range s.idle {
		if place != nil {
			d.idle[slot].Remove(place)
			s.idle[slot] = nil
		}
	}
}

// These bound the cost of an offer: in a cluster whose idle trackers may not have
// what waits, and in one where thousands would be woken at once. Those that it
// leaves out are asked at their next heartbeats.
const (
	maxRefusals = 64
	maxWoken    = 256
)

// offerWork goes through the idle trackers for as long as tasks wait, those on the
// hosts first, and wakes only those that get one.
func (d *Dispatcher) offerWork(hosts []string) {
	woken := 0
	takes := func(s *session) bool {
		launched := d.assign(s)
		if launched {
			d.release(s)
			woken++
		}
		return launched
	}
	for _, host := range hosts {
		for _, s := range d.byHost[host] {
			if s.idle[rpc.MapTask] != nil && woken < maxWoken && d.assigner.Wants(rpc.MapTask) {
				takes(s)
			}
		}
	}
	for slot := range state.SlotKinds {
		refusals := 0
		for place := d.idle[slot].Front(); place != nil && refusals < maxRefusals && woken < maxWoken && d.assigner.Wants(slot); {
			s, _ := place.Value.(*session)
			if place = place.Next(); !takes(s) {
				refusals++
			}
		}
	}
}
