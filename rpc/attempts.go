package rpc

import "time"

// What users ask of the leading JobTracker about a job's attempts.
var (
	// ListAttempts lists a live or retired job's attempts, or fails with NotFound.
	ListAttempts = declare[AttemptQuery, AttemptPage]("ListAttempts", RoleUser, Reads, callTimeout)
	// StopAttempt ends a running map or reduce attempt. It does nothing if the
	// attempt has ended in that way already, and is otherwise Refused.
	StopAttempt = declare[AttemptStop, Empty]("StopAttempt", RoleUser, Changes, callTimeout)
)

// MaxListedAttempts is how many of a job's ended attempts are kept: the first to end.
const MaxListedAttempts = 250_000

// An AttemptQuery asks for a page of a job's attempts.
type AttemptQuery struct {
	Job JobID
	// From is a position among the ended attempts, which are in the order of their
	// ends, and stay so.
	From int
	// Packed asks for all of them at once, as they are stored, and for no Pending.
	Packed bool
}

// An AttemptPage answers an AttemptQuery.
type AttemptPage struct {
	Ended []AttemptStatus
	// Packed stands for Ended if it was asked for. It lists PackedCount attempts, in
	// a form that only JobTrackers read.
	Packed      []byte
	PackedCount int
	// More says that the list goes on. The last page has the Running attempts, and
	// the ids that the tasks which are Pending will run under.
	More    bool
	Running []AttemptStatus
	Pending []AttemptRange
}

// An AttemptStatus describes an attempt. One that won and whose output was later
// given up is listed twice: as succeeded, and then as killed or failed.
type AttemptStatus struct {
	ID                AttemptID
	State             AttemptState
	Tracker           string
	Backup            bool      // it was launched beside a slow one
	Started, Finished time.Time // Finished is zero while it runs
	// Locality is how far a map runs from its split, if that has a location:
	// node-local, rack-local or off-switch.
	Locality string
	// Status is its latest word while it runs, and then why it failed or was killed.
	Status   string
	Progress float64     // only while it runs
	Reduce   *ReduceWork // only for a reduce that succeeded
}

// ReduceWork is what a reduce was given, and how long its last two phases took.
// The rest of its time went to the shuffle.
type ReduceWork struct {
	Merging, Reducing        time.Duration
	InputBytes, InputRecords int64
}

// An AttemptRange is Count attempts of consecutive tasks, all with First's Try.
type AttemptRange struct {
	First AttemptID
	Count int
}

// An AttemptStop names an attempt to end.
type AttemptStop struct {
	ID AttemptID
	// Fail counts the end against the task's attempts.
	Fail bool
}
