package state

import (
	"cmp"
	"slices"

	"howdah/rpc"
)

// End records how an attempt ended. Make one for a tracker's report with Ending.
type End struct {
	Attempt rpc.AttemptID
	Tracker string
	Result  rpc.AttemptState

	Diagnostic string
	Blame      Blame
	Counters   rpc.Counters
	Digest     uint64
	Wrote      bool
}

// Ending returns the command for a tracker's report of a finished attempt.
// What a task can make arbitrarily large is cut down here, before it is logged.
func Ending(tracker string, report rpc.AttemptReport) *End {
	end := &End{Attempt: report.ID, Tracker: tracker, Result: report.State}
	if report.State == rpc.AttemptKilled {
		end.Diagnostic = rpc.Truncate(report.Diagnostic, maxCauseSize)
	}
	if report.State == rpc.AttemptFailed {
		end.Diagnostic = rpc.Truncate(report.Diagnostic, rpc.MaxDiagnosticSize)
		if report.Fatal {
			end.Blame = Fatal
		}
	}
	if report.State == rpc.AttemptKilled && report.Declined {
		end.Diagnostic, end.Blame = FirstLine(report.Diagnostic), Declined
	}
	if report.State == rpc.AttemptSucceeded {
		if err := checkCounters(report.Counters); err != nil {
			end.Result, end.Diagnostic, end.Blame = rpc.AttemptFailed, err.Error(), Fatal
		} else {
			end.Counters, end.Digest, end.Wrote = report.Counters, report.Digest, report.Wrote
		}
	}
	return end
}

func (c *End) apply(s *State) error {
	attempt, ok := s.Attempt(c.Attempt)
	if !ok || attempt.Tracker != c.Tracker || !c.Result.Finished() {
		return ErrStale
	}
	job := s.Jobs[c.Attempt.Task.Job]
	if c.Blame == Declined {
		job.noteDecline(c, s.Trackers[c.Tracker])
	}
	switch {
	case attempt.Stopping || c.Result == rpc.AttemptKilled:
		s.discard(job, c.Attempt, cmp.Or(c.Diagnostic, "its tracker ended it"))
	case c.Result == rpc.AttemptFailed:
		c.fail(s, job, c.Diagnostic, c.Blame)
	default:
		c.succeed(s, job)
	}
	s.advance(job)
	return nil
}

func (c *End) fail(s *State, job *Job, diagnostic string, blame Blame) {
	s.release(job, c.Attempt, failed(diagnostic))
	s.fail(job, rpc.AttemptFailure{Attempt: c.Attempt, Tracker: c.Tracker, Diagnostic: diagnostic}, blame)
}

func (c *End) succeed(s *State, job *Job) {
	kind := c.Attempt.Task.Kind
	counters, err := job.Counters.pack(c.Counters)
	// A cleanup that has published the output must not fail over a counter.
	if err != nil && kind != rpc.CleanupTask {
		c.fail(s, job, err.Error(), Fatal)
		return
	}
	if kind < SlotKinds {
		job.Pace[kind].add(s.Now - job.WorkBegan(c.Attempt))
	}
	s.release(job, c.Attempt, fate{result: rpc.AttemptSucceeded, counters: c.Counters})
	s.win(job, c, counters)
}

// kill has an attempt's tracker told to end it.
func (s *State) kill(job *Job, id rpc.AttemptID, cause string) {
	attempt := job.Attempts[id]
	s.effects.Killed = append(s.effects.Killed, attempt.Tracker)
	if id.Task.Kind == rpc.SetupTask {
		attempt.Stopping = true
		job.Attempts[id] = attempt
		return
	}
	s.discard(job, id, cause)
}

// discard ends an attempt through no fault of its task's.
func (s *State) discard(job *Job, id rpc.AttemptID, cause string) {
	s.release(job, id, killed(cause))
	s.requeue(job, id.Task)
}

// release moves an attempt to the job's ledger, and frees its slot.
func (s *State) release(job *Job, id rpc.AttemptID, end fate) {
	attempt := job.Attempts[id]
	delete(job.Attempts, id)
	job.task(id.Task).Running--
	s.record(job, id, attempt, end)
	tracker := s.Trackers[attempt.Tracker]
	i := slices.Index(tracker.Attempts, id)
	tracker.Attempts = slices.Delete(tracker.Attempts, i, i+1)
	if attempt.Width == 0 {
		tracker.Queued--
	}
	if id.Task.Kind != rpc.MapTask || !job.passOn(attempt, tracker) {
		tracker.Busy[attempt.Slot] -= attempt.Width
		job.Held[id.Task.Kind] -= attempt.Width
	}
}

func (s *State) record(job *Job, id rpc.AttemptID, attempt Attempt, end fate) {
	job.Ended.add(id, attempt, end, s.Now)
	switch end.result {
	case rpc.AttemptFailed:
		job.tally(failedMaps, id.Task.Kind)
	case rpc.AttemptKilled:
		job.tally(killedMaps, id.Task.Kind)
	}
}
