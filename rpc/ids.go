package rpc

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A JobID names a job, as in job_202701021200_0001. A cluster never reuses one.
type JobID struct {
	Stamp  int64 // yyyyMMddHHmm; a later series of numbers has a greater stamp
	Number int   // 1 to MaxJobNumber
}

// MaxJobNumber ends a stamp's series, because mrjob reads exactly four digits.
const MaxJobNumber = 9999

func (id JobID) String() string { return "job_" + id.digits() }

func (id JobID) digits() string { return fmt.Sprintf("%d_%04d", id.Stamp, id.Number) }

// Compare orders ids as they were given out.
func (id JobID) Compare(other JobID) int {
	return cmp.Or(cmp.Compare(id.Stamp, other.Stamp), cmp.Compare(id.Number, other.Number))
}

// ParseJobID is the inverse of JobID.String.
func ParseJobID(text string) (JobID, error) {
	if parts := strings.Split(text, "_"); len(parts) == 3 && parts[0] == "job" {
		stamp, stampErr := strconv.ParseUint(parts[1], 10, 63)
		number, numberErr := strconv.ParseUint(parts[2], 10, 31)
		if stampErr == nil && numberErr == nil {
			return JobID{Stamp: int64(stamp), Number: int(number)}, nil
		}
	}
	return JobID{}, fmt.Errorf("%q is not a job id; one looks like job_202701021200_0001", text)
}

// A TaskKind says what a task does.
type TaskKind uint8

// The kinds of task. These numbers are stored.
const (
	MapTask TaskKind = iota
	ReduceTask
	SetupTask
	CleanupTask
)

func (k TaskKind) String() string { return [...]string{"map", "reduce", "setup", "cleanup"}[k] }

// A TaskID names a task, as in task_202701021200_0001_m_000003.
type TaskID struct {
	Job   JobID
	Kind  TaskKind
	Index int // the split or the partition
}

func (id TaskID) String() string { return "task_" + id.digits() }

func (id TaskID) digits() string {
	return fmt.Sprintf("%s_%.1s_%06d", id.Job.digits(), id.Kind, id.Index)
}

// An AttemptID names one run of a task, as in attempt_202701021200_0001_m_000003_0.
type AttemptID struct {
	Task TaskID
	Try  int // counts from 0
}

func (id AttemptID) String() string { return fmt.Sprintf("attempt_%s_%d", id.Task.digits(), id.Try) }

// Compare orders the attempts of one job by kind, task and try.
func (id AttemptID) Compare(other AttemptID) int {
	return cmp.Or(cmp.Compare(id.Task.Kind, other.Task.Kind), cmp.Compare(id.Task.Index, other.Task.Index), cmp.Compare(id.Try, other.Try))
}

var attemptPattern = regexp.MustCompile(`^attempt_(\d+_\d+)_([mrsc])_(\d{1,9})_(\d{1,9})$`)

// ParseAttemptID is the inverse of AttemptID.String.
func ParseAttemptID(text string) (AttemptID, error) {
	if parts := attemptPattern.FindStringSubmatch(text); parts != nil {
		if job, err := ParseJobID("job_" + parts[1]); err == nil {
			index, _ := strconv.Atoi(parts[3]) // the pattern admits only numbers that fit
			try, _ := strconv.Atoi(parts[4])
			return AttemptID{Task: TaskID{Job: job, Kind: TaskKind(strings.Index("mrsc", parts[2])), Index: index}, Try: try}, nil
		}
	}
	return AttemptID{}, fmt.Errorf("%q is not an attempt id; one looks like attempt_202701021200_0001_m_000003_0", text)
}
