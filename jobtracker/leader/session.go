package leader

import (
	"container/list"
	"slices"
	"time"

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

	// sequence and active are from its latest heartbeat.
	sequence uint64
	active   map[rpc.AttemptID]activity

	// parked is non-nil while that heartbeat is parked. Closing it wakes the call.
	parked chan struct{}
	// idle has its places in Leader.idle.
	idle [state.SlotKinds]*list.Element
}

// An activity is an attempt that holds a slot, as its tracker reports it.
type activity struct {
	slot     rpc.TaskKind
	progress float64
}

// admit gives a tracker a whole expiry interval from now, whatever earlier
// leaders last heard of it.
func (l *Leader) admit(tracker *state.Tracker) {
	l.sessions[tracker.Name] = &session{tracker: tracker, silentSince: time.Now(), sequence: tracker.Sequence}
}

func (l *Leader) dismiss(tracker *state.Tracker) {
	l.release(l.sessions[tracker.Name])
	delete(l.sessions, tracker.Name)
}

// owns reports whether the draft has an attempt as running on the session's tracker.
func (l *Leader) owns(s *session, id rpc.AttemptID) (state.Attempt, bool) {
	attempt, ok := l.draft.Attempt(id)
	return attempt, ok && attempt.Tracker == s.tracker.Name
}

// freeSlots leaves out the slots of logged attempts, which may not have started
// yet, and of reported ones, which may not have died yet.
func (l *Leader) freeSlots(s *session) state.Slots {
	free := s.tracker.Slots()
	for slot, busy := range s.tracker.Busy {
		free[slot] -= busy
	}
	for id, a := range s.active {
		if _, logged := l.owns(s, id); !logged {
			free[a.slot]--
		}
	}
	return free
}

// assign fills a tracker's free slots, and reports whether it launched anything.
func (l *Leader) assign(s *session) (launched bool) {
	l.assigner.AssignTasks(s.tracker, l.freeSlots(s), func(id rpc.AttemptID, slot rpc.TaskKind) {
		if err := l.apply(&state.Launch{Attempt: id, Tracker: s.tracker.Name, Slot: slot, Sequence: s.sequence}); err != nil {
			panic("leader: the scheduler chose " + id.String() + " for " + s.tracker.Name + ", and the state rejects that: " + err.Error())
		}
		launched = true
	})
	return launched
}

// hold marks a session's latest heartbeat as parked, and open to offers of work.
func (l *Leader) hold(s *session) <-chan struct{} {
	s.parked = make(chan struct{})
	for slot, free := range l.freeSlots(s) {
		if free > 0 {
			s.idle[slot] = l.idle[slot].PushBack(s)
		}
	}
	return s.parked
}

// release wakes a session's parked heartbeat, if it has one.
func (l *Leader) release(s *session) {
	if s.parked == nil {
		return
	}
	close(s.parked)
	s.parked = nil
	for slot, place := range s.idle {
		if place != nil {
			l.idle[slot].Remove(place)
			s.idle[slot] = nil
		}
	}
}

// offerWork goes through the idle trackers for as long as tasks wait, and wakes
// only those that get one.
func (l *Leader) offerWork() {
	for slot := range state.SlotKinds {
		for place := l.idle[slot].Front(); place != nil && l.assigner.Wants(slot); {
			s, _ := place.Value.(*session)
			place = place.Next()
			if l.assign(s) {
				l.release(s)
			}
		}
	}
}

// expireTrackers loses the trackers that stay silent, until the term ends.
func (l *Leader) expireTrackers() {
	const checksPerExpiry = 10
	expiry := l.options.TrackerExpiry
	ticker := time.NewTicker(expiry / checksPerExpiry)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ticker.C:
		case <-l.deposed:
			return
		}
		l.mu.Lock()
		now := time.Now()
		l.checkSilence(now, now.Sub(last) > expiry/3)
		l.unlock()
		last = now
	}
}

// checkSilence starts every tracker's interval anew if the leader has stalled,
// since the silence was then its own.
func (l *Leader) checkSilence(now time.Time, stalled bool) {
	var silent []string
	for name, s := range l.sessions {
		if stalled {
			s.silentSince = now
		} else if s.calls == 0 && now.Sub(s.silentSince) >= l.options.TrackerExpiry {
			silent = append(silent, name)
		}
	}
	slices.Sort(silent)
	for _, name := range silent {
		l.options.Log.Warnf("%s is lost: it has been silent for %v", name, l.options.TrackerExpiry)
		l.propose(&state.LoseTracker{Name: name, Incarnation: l.sessions[name].tracker.Info.Incarnation})
	}
}
