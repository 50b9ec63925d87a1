package rpc

import "slices"

var (
	// GetTaskLog reads an attempt's logs through the leading JobTracker, for those
	// who may view its job. It fails with NotFound if the job is unknown.
	GetTaskLog = declare[LogQuery, LogPage]("GetTaskLog", RoleUser, Reads, callTimeout)
	// ServeTaskLog is how the JobTracker gets them: from the TaskTracker that ran
	// the attempt or, if that is gone, from any other, which reads the archive.
	ServeTaskLog = declare[LogQuery, LogPage]("ServeTaskLog", RoleJobTracker, Reads, callTimeout)
)

// The logs of an attempt.
const (
	StdoutLog = "stdout"
	StderrLog = "stderr"
	SystemLog = "syslog" // what howdah has to say of it
)

// SystemLogTime is the layout of the time that starts each line of a syslog.
const SystemLogTime = "2006/01/02 15:04:05.000000 "

// LogNames lists them all.
var LogNames = [...]string{StdoutLog, StderrLog, SystemLog}

// LogPageSize is the most that one call returns of each log.
const LogPageSize = 1 << 20

// A LogQuery asks for some of an attempt's logs, each from a position on.
type LogQuery struct {
	Attempt AttemptID
	// Tracker ran it. A user may leave it out, at the cost of a search.
	Tracker string
	Logs    []LogPosition
	// Park holds the call for up to MaxPark while the attempt runs and has written no more.
	Park bool
}

// A LogPosition is a byte of a log.
type LogPosition struct {
	Name string // one of LogNames
	// Offset counts from the first byte ever written or, if negative, from the end.
	Offset int64
}

// A LogPage answers a LogQuery.
type LogPage struct {
	// Logs has a part for each that was asked for, in that order. A log to which
	// nothing was written has a Size of 0.
	Logs []LogPart
	// Running says that they may yet grow.
	Running bool
	// Note says in one line that they come from the archive, or why there are none.
	Note string
}

// A LogPart is a stretch of a log. It may start or end within a character.
type LogPart struct {
	// Offset is past the one asked for if the log's start was dropped for its length.
	Offset int64
	Data   []byte
	Size   int64 // of all that was ever written
}

// End returns the offset that follows the part.
func (p LogPart) End() int64 { return p.Offset + int64(len(p.Data)) }

// Empty reports whether the page has no byte of any log.
func (p LogPage) Empty() bool {
	for _, part := range p.Logs {
		if len(part.Data) > 0 {
			return false
		}
	}
	return true
}

// Check refuses a query that no attempt could answer.
func (q LogQuery) Check() error {
	if q.Attempt.Task.Kind > CleanupTask {
		return Errorf(Refused, "there is no kind of task %d", q.Attempt.Task.Kind)
	}
	for i, log := range q.Logs {
		if i >= len(LogNames) || !slices.Contains(LogNames[:], log.Name) {
			return Errorf(Refused, "cannot read a log %.40q: an attempt has one each of %v", log.Name, LogNames)
		}
	}
	return nil
}
