package leader

import (
	"context"
	"errors"
	"time"

	"howdah/jobtracker/scheduler"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// SendHeartbeat implements rpc.SendHeartbeat.
func (l *Leader) SendHeartbeat(ctx context.Context, from rpc.Peer, beat rpc.Heartbeat) (rpc.HeartbeatReply, error) {
	reply := rpc.HeartbeatReply{Term: l.term.Number()}
	if err := checkReports(beat.Attempts); err != nil {
		return reply, err
	}
	var s *session
	err := l.decide(ctx, func() (err error) {
		if s, err = l.sessionOf(from.Name, &beat); s == nil {
			reply.Reinitialise = err == nil && !beat.Leaving
			return err
		}
		s.calls++
		return l.answer(ctx, s, &beat, &reply)
	})
	if s != nil {
		l.mu.Lock()
		s.calls--
		s.silentSince = time.Now()
		l.mu.Unlock()
	}
	return reply, err
}

func checkReports(reports []rpc.AttemptReport) error {
	for _, report := range reports {
		if kind := report.ID.Task.Kind; kind >= state.TaskKinds || !state.Fits(kind, report.Slot) || report.State > rpc.AttemptKilled {
			return rpc.Errorf(rpc.Refused, "the heartbeat has an impossible attempt: kind %d in slot %d and state %d", kind, report.Slot, report.State)
		}
	}
	return nil
}

// sessionOf lets a joining tracker in. It returns nil for an incarnation that
// is unknown or lost.
func (l *Leader) sessionOf(name string, beat *rpc.Heartbeat) (*session, error) {
	if info := beat.Tracker; beat.Joining {
		if err := l.apply(&state.Join{Name: name, Info: info}); err == nil {
			l.options.Log.Infof("%s has joined from %s, with %d map and %d reduce slots", name, info.Address, info.MapSlots, info.ReduceSlots)
		} else if !errors.Is(err, state.ErrStale) {
			return nil, err
		}
	}
	if l.draft.Tracker(name, beat.Tracker.Incarnation) == nil {
		return nil, nil
	}
	return l.sessions[name], nil
}

// answer takes in a heartbeat of a live tracker, and fills in its orders.
func (l *Leader) answer(ctx context.Context, s *session, beat *rpc.Heartbeat, reply *rpc.HeartbeatReply) error {
	// An equal number is the same heartbeat again, whose reply may have been lost.
	if beat.Sequence < s.sequence {
		return rpc.Errorf(rpc.Refused, "heartbeat %d of %s came after heartbeat %d", beat.Sequence, s.tracker.Name, s.sequence)
	}
	l.release(s)
	s.heard, s.sequence = true, beat.Sequence
	hasResults := l.absorb(s, beat)
	if beat.Leaving {
		l.options.Log.Infof("%s has left", s.tracker.Name)
		return l.apply(&state.LoseTracker{Name: s.tracker.Name, Incarnation: beat.Tracker.Incarnation})
	}
	l.assign(s)
	if l.giveOrders(s, beat, reply) || hasResults || beat.Joining {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, rpc.MaxPark)
	defer cancel()
	wake := l.hold(s)
	l.park(ctx, wake)
	if s.parked == wake {
		l.release(s)
	}
	switch {
	case l.sessions[s.tracker.Name] != s:
		reply.Reinitialise = true
	case s.sequence == beat.Sequence: // or else the orders go with its successor
		l.giveOrders(s, beat, reply)
	}
	return nil
}

// absorb proposes whatever is new in a heartbeat. It reports whether the
// heartbeat has results to acknowledge.
func (l *Leader) absorb(s *session, beat *rpc.Heartbeat) (hasResults bool) {
	name := s.tracker.Name
	s.active = make(map[rpc.AttemptID]activity, len(beat.Attempts))
	for _, report := range beat.Attempts {
		for _, lost := range report.LostOutputs {
			if l.propose(&state.LoseOutput{Map: lost, Reduce: report.ID, Tracker: name}) {
				l.options.Log.Warnf("%v cannot read the output of %v", report.ID, lost)
			}
		}
		if !report.State.Finished() {
			s.active[report.ID] = activity{slot: report.Slot, progress: fraction(report.Progress)}
			continue
		}
		hasResults = true
		if end := state.Ending(name, report, now()); l.propose(end) && end.Result == rpc.AttemptFailed {
			l.options.Log.Warnf("%v failed on %s: %s", report.ID, name, state.FirstLine(end.Diagnostic))
		}
	}
	l.endStopped(s)
	for _, id := range beat.Jobs {
		if l.draft.Jobs[id] != nil {
			l.watch(id).holders[name] = struct{}{}
		}
	}
	return hasResults
}

// fraction forces a task's progress into its range, and takes NaN for 0.
func fraction(progress float64) float64 {
	if progress > 0 {
		return min(progress, 1)
	}
	return 0
}

// endStopped ends the Stopping attempts that the tracker has dropped, or that it
// never heard of.
func (l *Leader) endStopped(s *session) {
	if s.sequence == s.tracker.Sequence {
		return // this heartbeat is from before a launch, so it cannot know
	}
	var gone []rpc.AttemptID
	for _, id := range s.tracker.Attempts {
		attempt, _ := l.draft.Attempt(id)
		if _, active := s.active[id]; attempt.Stopping && !active {
			gone = append(gone, id)
		}
	}
	for _, id := range gone {
		l.propose(&state.End{Attempt: id, Tracker: s.tracker.Name, Result: rpc.AttemptKilled, At: now()})
	}
}

// giveOrders puts the difference between the draft and a heartbeat into its
// reply, and reports whether there is any.
func (l *Leader) giveOrders(s *session, beat *rpc.Heartbeat, reply *rpc.HeartbeatReply) bool {
	for _, id := range beat.Jobs {
		if l.draft.Jobs[id] == nil {
			reply.KillJobs = append(reply.KillJobs, id)
		}
	}
	for _, report := range beat.Attempts {
		if attempt, logged := l.owns(s, report.ID); report.State == rpc.AttemptRunning && (!logged || attempt.Stopping) {
			reply.KillAttempts = append(reply.KillAttempts, report.ID)
		}
	}
	for _, kind := range scheduler.KindOrder {
		for _, id := range s.tracker.Attempts {
			job := l.draft.Jobs[id.Task.Job]
			if _, active := s.active[id]; id.Task.Kind == kind && !active && !job.Attempts[id].Stopping {
				reply.Launch = append(reply.Launch, job.LaunchOrder(id))
			}
		}
	}
	return len(reply.KillJobs)+len(reply.KillAttempts)+len(reply.Launch) > 0
}

// GetMapEvents implements rpc.GetMapEvents.
func (l *Leader) GetMapEvents(ctx context.Context, _ rpc.Peer, query rpc.MapEventQuery) (page rpc.MapEvents, err error) {
	if query.Term > l.term.Number() {
		return page, l.notLeader()
	}
	parking, cancel := context.WithTimeout(ctx, rpc.MaxPark)
	defer cancel()
	page.Next = query.From
	err = l.decide(ctx, func() error {
		for {
			job := l.draft.Jobs[query.Job]
			if job == nil {
				return rpc.Errorf(rpc.NotFound, "%v is not running", query.Job)
			}
			if page.Next < 0 || page.Next > len(job.Outputs) {
				return rpc.Errorf(rpc.Refused, "%v has no map event %d", query.Job, page.Next)
			}
			page = l.draft.MapEvents(job, page.Next)
			if len(page.Events) > 0 || !l.park(parking, l.watch(query.Job).outputs.next(len(job.Outputs))) {
				return nil
			}
		}
	})
	return page, err
}
