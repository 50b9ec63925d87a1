package rpc

// The umbilical: what a child asks of the TaskTracker that started it.
// A child runs one attempt at a time, all of the same job.
var (
	// GetTask ends the child's attempt, if it has one, with a result. It is then parked
	// until the tracker has the next, so that an attempt costs one round trip.
	GetTask = declare[TaskResult, Assignment]("GetTask", RoleChild, Changes, noTimeout)
	// ReportProgress is sent only if the attempt has read, written or said
	// something since the last one. So each call restarts the task timeout.
	ReportProgress = declare[Progress, Empty]("ReportProgress", RoleChild, Changes, noTimeout)
	// GetReduceInput is parked until the reduce's share of every map's output is
	// on this machine. It returns the next page of the segments that are not
	// empty, in the order of their maps; the page after the last is empty.
	GetReduceInput = declare[Empty, []MapSegment]("GetReduceInput", RoleChild, Changes, noTimeout)
	// GetOwnLog returns the last LogPageSize bytes of the attempt's log of that name.
	GetOwnLog = declare[string, []byte]("GetOwnLog", RoleChild, Reads, noTimeout)
)

// An Assignment is an attempt, with the places on this machine that it may use.
type Assignment struct {
	Launch
	PlanPath   string
	JobDir     string // scratch space that the job's tasks on this tracker share
	ScratchDir string // removed after the attempt
	WorkDir    string // the task's working directory, inside ScratchDir
	OutputPath string // where a map leaves its output
	// Receipt is the job's commit.Output.Receipt, which lies with its staged files.
	Receipt string
	// Storage has the settings with which the child reaches storage as the job's user.
	Storage Secrets
}

// Progress says how an attempt is doing.
type Progress struct {
	Fraction float64 // from 0 to 1
	Status   string
}

// A TaskResult is a child's last word on an attempt.
type TaskResult struct {
	// Failure is empty on success. Its first line stands alone.
	Failure string
	Fatal   bool
	// LostOutputs puts a reduce's failure down to these maps' output.
	LostOutputs []AttemptID

	Counters Counters
	// Wrote says that the attempt left files for the job's commit to publish.
	Wrote bool
	// Index locates each partition in a map's output.
	Index []Extent
}

// ShuffleShare is the part of a reduce's progress that fetching its input makes up.
const ShuffleShare = 1.0 / 3
