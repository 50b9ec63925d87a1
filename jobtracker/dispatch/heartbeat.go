package dispatch

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"howdah/jobtracker/scheduler"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A Call is a heartbeat that is being answered. It goes through Heartbeat, Answer
// and, once the reply may be sent, Finish.
type Call struct {
	beat    *rpc.Heartbeat
	session *session // nil if the incarnation is unknown or lost
	wake    func()
	// Park is as long as the tracker expects the call to be held.
	Park time.Duration
}

// Parked reports whether there is nothing to say yet. The host then waits until
// the call is woken, or for its Park, before it asks for the Answer.
func (c *Call) Parked() bool { return c.session != nil && c.session.parked == c }

// Heartbeat takes in a tracker's heartbeat, and fills its free slots. If it parks
// the call, it calls wake when that ends.
func (d *Dispatcher) Heartbeat(name string, beat *rpc.Heartbeat, wake func()) (*Call, error) {
	if err := checkReports(beat.Attempts); err != nil {
		return nil, err
	}
	s, err := d.sessionOf(name, beat)
	if err != nil {
		return nil, err
	}
	call := &Call{beat: beat, session: s, wake: wake}
	if s == nil {
		return call, nil
	}
	// An equal number is the same heartbeat again, whose reply may have been lost.
	if beat.Sequence < s.sequence {
		return nil, rpc.Errorf(rpc.Refused, "heartbeat %d of %s came after heartbeat %d", beat.Sequence, name, s.sequence)
	}
	d.release(s)
	s.calls++
	call.Park = s.crowd.Park()
	if !s.heard && !beat.Joining {
		d.lastComer, s.listening = d.host.Now(), d.host.Now()
	}
	s.heard, s.sequence = true, beat.Sequence
	hasResults, credit := d.absorb(s, beat)
	if beat.Leaving {
		d.options.Log.Infof("%s has left", name)
		d.propose(&state.LoseTracker{Name: name, Incarnation: beat.Tracker.Incarnation})
		return call, nil
	}
	if d.options.Embedded {
		d.failHopeless()
	}
	d.assign(s)
	d.queueMaps(s, credit)
	if !hasResults && !beat.Joining && !d.hasOrders(s, beat) {
		d.hold(s, call)
	}
	return call, nil
}

// Answer returns the reply to a call, without its Term.
func (d *Dispatcher) Answer(call *Call) (reply rpc.HeartbeatReply) {
	s := call.session
	if call.Parked() {
		d.release(s)
	}
	switch {
	case s == nil || d.sessions[s.tracker.Name] != s:
		reply.Reinitialise = !call.beat.Leaving
	case s.sequence == call.beat.Sequence: // or else the orders go with its successor
		reply = d.kills(s, call.beat)
		for _, id := range d.unlaunched(s) {
			job := d.draft.Jobs[id.Task.Job]
			order := job.LaunchOrder(id)
			if !slices.Contains(call.beat.Jobs, id.Task.Job) {
				order.Job = job.Brief()
			}
			reply.Launch = append(reply.Launch, order)
		}
		s.crowd = d.crowd()
		reply.Crowd = s.crowd
		if len(reply.Launch) > 0 && d.sated(s) || call.beat.HasResult() && d.spared(s) {
			reply.Rest = s.crowd.Rest()
		}
	}
	return reply
}

// Finish starts a tracker's silence. It was not silent while it waited for the log.
func (d *Dispatcher) Finish(call *Call) {
	if s := call.session; s != nil {
		s.calls--
		s.silentSince = d.host.Now()
	}
}

func checkReports(reports []rpc.AttemptReport) error {
	for _, report := range reports {
		if kind := report.ID.Task.Kind; kind >= state.TaskKinds || report.Slot >= state.SlotKinds || report.State > rpc.AttemptKilled {
			return rpc.Errorf(rpc.Refused, "the heartbeat has an impossible attempt: kind %d in slot %d and state %d", kind, report.Slot, report.State)
		}
	}
	return nil
}

// sessionOf lets a joining tracker in. It returns nil for an incarnation that
// is unknown or lost.
func (d *Dispatcher) sessionOf(name string, beat *rpc.Heartbeat) (*session, error) {
	if info := beat.Tracker; beat.Joining {
		if err := d.apply(&state.Join{Name: name, Info: info}); err == nil {
			d.options.Log.Infof("%s has joined from %s, with %d map and %d reduce slots", name, info.Address, info.MapSlots, info.ReduceSlots)
		} else if !errors.Is(err, state.ErrStale) {
			return nil, err
		}
	}
	if d.draft.Tracker(name, beat.Tracker.Incarnation) == nil {
		return nil, nil
	}
	return d.sessions[name], nil
}

// absorb proposes whatever is new in a heartbeat. It reports whether the
// heartbeat has results to acknowledge.
func (d *Dispatcher) absorb(s *session, beat *rpc.Heartbeat) (hasResults bool, credit scheduler.Credit) {
	name := s.tracker.Name
	d.noteHealth(s.tracker, rpc.Truncate(beat.Unhealthy, rpc.MaxStatusSize))
	for _, report := range beat.Attempts {
		for _, lost := range report.LostOutputs {
			if d.propose(&state.LoseOutput{Map: lost, Reduce: report.ID, Tracker: name}) {
				d.options.Log.WithField("attempt", report.ID).Warnf("cannot read the output of %v", lost)
			}
		}
		if !report.State.Finished() {
			continue
		}
		hasResults = true
		if attempt, logged := d.draft.Attempt(report.ID); logged && report.State == rpc.AttemptSucceeded {
			credit.Earn(report.ID, d.host.Now().Sub(attempt.Started.Local()))
		}
		switch end := state.Ending(name, report); {
		case !d.propose(end):
		case end.Blame == state.Declined:
			d.noteDecline(end)
		case end.Result == rpc.AttemptFailed:
			d.options.Log.WithField("attempt", report.ID).Warnf("failed on %s: %s", name, state.FirstLine(end.Diagnostic))
		}
	}
	d.follow(s, beat.Attempts)
	d.endUnreported(s)
	d.noteJobs(s, beat.Jobs)
	return hasResults, credit
}

// noteJobs makes a tracker a holder of the jobs that it has not just reported.
func (d *Dispatcher) noteJobs(s *session, jobs []rpc.JobID) {
	for i, id := range jobs {
		if i < len(s.jobs) && s.jobs[i] == id || d.draft.Jobs[id] == nil {
			continue
		}
		if d.holders[id] == nil {
			d.holders[id] = map[string]bool{}
		}
		d.holders[id][s.tracker.Name] = true
	}
	s.jobs = append(s.jobs[:0], jobs...)
}

// endUnreported ends the attempts that a heartbeat should have had: one that was
// told to stop, and one whose order has not got through in a whole expiry interval.
func (d *Dispatcher) endUnreported(s *session) {
	if s.sequence == s.tracker.Sequence {
		return // this heartbeat is from before a launch, so it cannot know
	}
	var unreported []rpc.AttemptID
	for _, id := range s.tracker.Attempts {
		if !s.active.has(id) {
			unreported = append(unreported, id)
		}
	}
	for _, id := range unreported {
		attempt, _ := d.draft.Attempt(id)
		end := &state.End{Attempt: id, Tracker: s.tracker.Name, Result: rpc.AttemptKilled}
		if attempt.Stopping {
			d.propose(end)
		} else if d.expired(attempt.Started.Local()) && d.expired(s.listening) {
			end.Result, end.Blame = rpc.AttemptFailed, state.Mishap
			end.Diagnostic = fmt.Sprintf("%s did not start it within %v", s.tracker.Name, d.expiry())
			if d.propose(end) {
				d.options.Log.WithField("attempt", id).Warn(end.Diagnostic)
			}
		}
	}
}

// A tracker's orders are the difference between the draft and its heartbeat.
func (d *Dispatcher) hasOrders(s *session, beat *rpc.Heartbeat) bool {
	kills := d.kills(s, beat)
	return len(kills.KillJobs)+len(kills.KillAttempts)+len(d.unlaunched(s)) > 0
}

func (d *Dispatcher) kills(s *session, beat *rpc.Heartbeat) (reply rpc.HeartbeatReply) {
	for _, id := range beat.Jobs {
		if d.draft.Jobs[id] == nil {
			reply.KillJobs = append(reply.KillJobs, id)
		}
	}
	for _, report := range beat.Attempts {
		if report.State == rpc.AttemptRunning && (!d.owns(s, report.ID) || d.stopping(report.ID)) {
			reply.KillAttempts = append(reply.KillAttempts, report.ID)
		}
	}
	return reply
}

func (d *Dispatcher) unlaunched(s *session) (ids []rpc.AttemptID) {
	for _, kind := range scheduler.KindOrder {
		for _, id := range s.tracker.Attempts {
			if id.Task.Kind == kind && !s.active.has(id) && !d.stopping(id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
