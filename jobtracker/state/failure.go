package state

import (
	"fmt"
	"slices"
	"strings"

	"howdah/rpc"
)

const (
	// choreAttempts is how many failures end a setup or a cleanup task.
	choreAttempts = 4
	// maxMishaps ends the job of a task that the cluster keeps letting down.
	maxMishaps = 10
	// maxFailures caps a job's list of failed attempts.
	maxFailures = 50
	maxLineSize = 1024
	// A job shuns one tracker in shunOneIn at most, rounded up. If it fails on more,
	// the fault is likelier its own.
	shunOneIn = 4
)

// A Blame says whose doing a failure was.
type Blame uint8

// The blames. These numbers are stored.
const (
	// Unclear counts against both the task and its tracker.
	Unclear Blame = iota
	// Fatal is the task's own, and ends it with no retry.
	Fatal
	// Ordered is a user's wish, and counts against the task.
	Ordered
	// Mishap is the tracker's: it lost the output, or never began the attempt.
	Mishap
	// Declined is nobody's: the tracker cannot run any of the job's tasks.
	Declined
)

// fail records a failure. The task then runs again, is left out, or fails its job.
func (s *State) fail(job *Job, failure rpc.AttemptFailure, blame Blame) {
	id := failure.Attempt.Task
	job.FailedOn[id] = append(job.FailedOn[id], failure.Tracker)
	if blame == Mishap {
		job.Mishaps[id]++
	}
	if blame == Unclear || blame == Mishap {
		s.chargeTracker(job, failure.Tracker)
	}

	// An attempt that still runs has its chance, however its twin fared.
	final := blame == Fatal || job.task(id).Running == 0 && !job.mayRetry(id, blame)
	// Sound records are never left out because the cluster let their task down.
	dooms := final && (blame == Mishap || !job.tolerates(id))
	if dooms || len(job.Failures) < maxFailures {
		job.Failures = append(job.Failures, failure)
	}
	if !final {
		s.requeue(job, id)
		return
	}
	s.killTwin(job, id)
	s.move(job, id, Failed)
	if dooms {
		s.failJob(job, job.explain(id, FirstLine(failure.Diagnostic), blame))
	} else {
		s.leaveOut(job, id)
	}
}

// mayRetry reports whether a task has failures left of the sort that a blame counts as.
func (j *Job) mayRetry(id rpc.TaskID, blame Blame) bool {
	if blame == Mishap {
		return j.Mishaps[id] < maxMishaps
	}
	allowed := choreAttempts
	if id.Kind < SlotKinds {
		allowed = j.Spec.Rules[id.Kind].MaxAttempts
	}
	return j.failures(id) < allowed
}

// failures counts those that were a task's own.
func (j *Job) failures(id rpc.TaskID) int { return len(j.FailedOn[id]) - j.Mishaps[id] }

// tolerates reports whether the job may go on without one more task.
func (j *Job) tolerates(id rpc.TaskID) bool {
	return id.Kind < SlotKinds && (j.Counts[id.Kind][Failed]+1)*100 <= j.Spec.Rules[id.Kind].MaxFailedPercent*len(j.Tasks[id.Kind])
}

// explain says why a task's end has failed its job.
func (j *Job) explain(id rpc.TaskID, cause string, blame Blame) string {
	if count := len(j.FailedOn[id]); blame != Fatal && count > 1 {
		cause = fmt.Sprintf("%v failed %d times: %s", id, count, cause)
	} else if blame != Fatal {
		cause = fmt.Sprintf("%v failed: %s", id, cause)
	}
	if id.Kind < SlotKinds && j.Spec.Rules[id.Kind].MaxFailedPercent > 0 && blame != Mishap {
		return fmt.Sprintf("%d of %d %vs failed, which is over the %d%% allowed; the last: %s",
			j.Counts[id.Kind][Failed], len(j.Tasks[id.Kind]), id.Kind, j.Spec.Rules[id.Kind].MaxFailedPercent, cause)
	}
	return cause
}

// leaveOut has a job go on without a task that failed for good.
func (s *State) leaveOut(job *Job, id rpc.TaskID) {
	task := job.task(id)
	wasRead := task.HasWon
	job.disown(task)
	job.tally(omittedMaps, id.Kind)
	if id.Kind == rpc.MapTask && job.Spec.Reduces > 0 {
		job.Outputs = append(job.Outputs, Output{Map: int32(id.Index), Try: noOutput})
		if wasRead {
			s.redoReduces(job)
		}
	}
}

// chargeTracker has a job shun a tracker on which it has failed too often.
func (s *State) chargeTracker(job *Job, name string) {
	job.TrackerFailures[name]++
	limit := job.Spec.MaxTrackerFailures
	if limit > 0 && job.TrackerFailures[name] >= limit && len(s.Trackers) > 1 &&
		len(job.Shunned)*shunOneIn < len(s.Trackers) && !slices.Contains(job.Shunned, name) {
		job.Shunned = append(job.Shunned, name)
	}
}

// strikeShunned holds a job's failures against the trackers that it shunned, if
// its success shows that the fault was theirs.
func (s *State) strikeShunned(job *Job) {
	for _, name := range job.Shunned {
		if tracker := s.Trackers[name]; tracker != nil && job.Outcome == rpc.JobSucceeded {
			tracker.Strikes = appendLatest(tracker.Strikes, s.Now, MaxStrikes)
		}
	}
}

// FirstLine returns the part of a diagnostic that stands alone.
func FirstLine(diagnostic string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(diagnostic), "\n")
	if line == "" {
		return "no reason was given"
	}
	return rpc.Truncate(strings.TrimSpace(line), maxLineSize)
}
