package rpc

// What a job's program, run as a driver, asks of the `howdah jar` that started
// it. The driver only plans: it holds no certificate and links no cluster code.
var (
	// GetInvocation fetches what the user typed.
	GetInvocation = declare[Empty, Invocation]("GetInvocation", RoleChild, Reads, noTimeout)
	// GetSlots asks how large the cluster is.
	GetSlots = declare[Empty, Slots]("GetSlots", RoleChild, Reads, noTimeout)
	// RunJob submits a plan and waits until its job has finished.
	RunJob = declare[Plan, Counters]("RunJob", RoleChild, Changes, noTimeout)
	// StopJob kills the job whose plan has this Token, even if RunJob has yet to arrive.
	StopJob = declare[string, Empty]("StopJob", RoleChild, Changes, noTimeout)
	// GetScratch makes a directory that tasks can reach, and that goes when the driver does.
	GetScratch = declare[Empty, string]("GetScratch", RoleChild, Changes, noTimeout)
)

// The counter of the bad records that a Go job's maps have skipped.
const (
	SkipGroup      = "Bad Records"
	SkippedRecords = "Skipped records"
)

// An Invocation is a command line, with its generic options taken into Conf.
type Invocation struct {
	Command string // what stands before Args, for usage messages
	Args    []string
	Conf    map[string]string
}

// Slots counts a cluster's slots.
type Slots struct{ Map, Reduce int }
