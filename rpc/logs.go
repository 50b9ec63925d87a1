package rpc

// GetTaskLog reads one of an attempt's logs, from the TaskTracker that ran it.
// It fails with NotFound if that tracker has no such log.
var GetTaskLog = declare[LogQuery, LogPage]("GetTaskLog", RoleUser, Reads, callTimeout)

// A LogQuery asks for a log from a position on.
type LogQuery struct {
	Attempt AttemptID
	Name    string // such as StderrLog
	// Offset counts from the first byte that the tracker has kept.
	Offset int64
}

// A LogPage is a part of a log.
type LogPage struct {
	Data []byte
	More bool // the log goes on after Data
}
