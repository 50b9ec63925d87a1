package state

import (
	"slices"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

// A Time is milliseconds since 1970, by the clock of the leader that logged it.
type Time int64

// TimeOf converts a time.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// Local is the inverse of TimeOf.
func (t Time) Local() time.Time { return time.UnixMilli(int64(t)) }

// UnderWay sums the progress of a job's running maps, and of its running
// reduces. It is not replicated: only the leader hears of progress.
type UnderWay [SlotKinds]float64

// Status sums up a live job.
func (j *Job) Status(underWay UnderWay) rpc.JobStatus {
	status := rpc.JobStatus{
		ID: j.Spec.ID, Name: j.Spec.Name, User: j.User, Queue: j.Spec.Queue, Priority: j.Spec.Priority, Output: j.Spec.Output,
		State: rpc.JobPrep, Submitted: j.Submitted.Local(), Failure: j.Failure,
		Maps: j.Spec.Maps, Reduces: j.Spec.Reduces,
		Viewers: j.Spec.Conf[conf.JobViewers.Name], Modifiers: j.Spec.Conf[conf.JobModifiers.Name],
	}
	if j.Counts[rpc.SetupTask][Won] > 0 {
		status.State = rpc.JobRunning
	}
	status.MapProgress = j.progress(rpc.MapTask, underWay)
	status.ReduceProgress = j.progress(rpc.ReduceTask, underWay)
	return status
}

func (j *Job) progress(kind rpc.TaskKind, underWay UnderWay) float64 {
	switch {
	case j.Phase == Committing:
		return 1
	case len(j.Tasks[kind]) > 0:
		return j.share(kind, underWay[kind])
	case kind == rpc.MapTask && j.Phase == Working:
		return 1
	}
	return 0
}

// Report adds a live job's counters and failures to its status.
func (j *Job) Report(status rpc.JobStatus) rpc.JobReport {
	return rpc.JobReport{Status: status, Counters: j.counters(), Failures: slices.Clip(j.Failures)}
}

func (j *Job) finalReport(now Time) rpc.JobReport {
	report := j.Report(j.Status(UnderWay{}))
	// The clock of a new leader may be behind that of the one which took the job.
	report.Status.State, report.Status.Finished = j.Outcome, max(now, j.Submitted).Local()
	return report
}

// Pending returns the ids under which the job's waiting maps and reduces will run.
func (j *Job) Pending() (ranges []rpc.AttemptRange) {
	if j.decided() {
		return nil
	}
	for kind := range SlotKinds {
		tasks := j.Tasks[kind]
		for i, task := range tasks {
			switch {
			case task.State != Waiting:
			case i > 0 && tasks[i-1].State == Waiting && tasks[i-1].Tries == task.Tries:
				ranges[len(ranges)-1].Count++
			default:
				ranges = append(ranges, rpc.AttemptRange{First: rpc.AttemptID{Task: j.TaskID(kind, i), Try: int(task.Tries)}, Count: 1})
			}
		}
	}
	return ranges
}
