package rpc

import (
	"fmt"
	"slices"
	"time"
)

// What users ask of the leading JobTracker.
var (
	// NewJobID takes an id that was never given out before.
	NewJobID = declare[Empty, JobID]("NewJobID", RoleUser, Changes, callTimeout)
	// SubmitJob starts a job. Submitting an id again changes nothing.
	SubmitJob = declare[JobSpec, Empty]("SubmitJob", RoleUser, Changes, callTimeout)
	// GetJob reports on a live or retired job, or fails with NotFound.
	GetJob = declare[JobQuery, JobReport]("GetJob", RoleUser, Reads, callTimeout)
	// ListJobs lists jobs in the order of their ids.
	ListJobs = declare[JobFilter, []JobStatus]("ListJobs", RoleUser, Reads, callTimeout)
	// KillJob aborts a job. It does nothing if the job is already being killed
	// or was, and is Refused once any other outcome has been decided.
	KillJob = declare[JobID, Empty]("KillJob", RoleUser, Changes, callTimeout)
	// SetPriority changes a live job's priority. It is Refused for a retired one.
	SetPriority = declare[PriorityChange, Empty]("SetPriority", RoleUser, Changes, callTimeout)
	// GetJobConf returns the Conf that a live or retired job was submitted with.
	GetJobConf = declare[JobID, map[string]string]("GetJobConf", RoleUser, Reads, callTimeout)
)

// A Location is a place in the network.
type Location struct{ Host, Rack string }

// A Priority orders jobs: the greater goes first. The zero value is NORMAL.
type Priority int8

// The least and the greatest priority.
const (
	VeryLow  Priority = -2
	VeryHigh Priority = 2
)

var priorityNames = []string{"VERY_LOW", "LOW", "NORMAL", "HIGH", "VERY_HIGH"}

func (p Priority) String() string { return priorityNames[p-VeryLow] }

// ParsePriority is the inverse of Priority.String.
func ParsePriority(name string) (Priority, error) {
	i := slices.Index(priorityNames, name)
	if i < 0 {
		return 0, fmt.Errorf("%q is not a priority; use one of %v", name, priorityNames)
	}
	return VeryLow + Priority(i), nil
}

// A PriorityChange gives a job another priority.
type PriorityChange struct {
	Job      JobID
	Priority Priority
}

// A JobState is a stage in a job's life. A job stays JobRunning until its
// cleanup task has ended, whatever its outcome.
type JobState uint8

// The states, with Hadoop 1's numbers. These numbers are stored.
const (
	JobRunning JobState = iota + 1
	JobSucceeded
	JobFailed
	JobPrep // until its setup task has succeeded
	JobKilled
)

func (s JobState) String() string {
	return [...]string{"UNKNOWN", "RUNNING", "SUCCEEDED", "FAILED", "PREP", "KILLED"}[s]
}

// Finished reports whether the state is final.
func (s JobState) Finished() bool { return s == JobSucceeded || s == JobFailed || s == JobKilled }

// A JobFilter chooses the jobs to list.
type JobFilter struct {
	All bool // retired jobs too
}

// A JobStatus sums up a job.
type JobStatus struct {
	ID                          JobID
	Name, User, Queue           string
	Priority                    Priority
	State                       JobState
	Submitted, Finished         time.Time // Finished is zero until State is final
	Maps, Reduces               int
	MapProgress, ReduceProgress float64 // from 0 to 1
	// Output is the job's output directory, if it has one.
	Output string
	// Waiting says in one line why a live job's waiting tasks wait. Stuck means
	// that they will until the cluster or its settings change.
	Waiting string
	Stuck   bool
	// Failure says in one line why the job failed or was killed.
	Failure string
	// Viewers and Modifiers are the job's ACLs, as they were written.
	Viewers, Modifiers string
	// Hidden marks a listed job that the caller may not view. It has none of its owner's text.
	Hidden bool
}

// A JobQuery asks about one job.
type JobQuery struct {
	ID JobID
	// SeenFailures is how many of the job's failed attempts to leave out.
	SeenFailures int
	// Park holds the call for up to MaxPark, until the job has finished or has
	// more failed attempts than were seen.
	Park bool
}

// A JobReport answers a JobQuery.
type JobReport struct {
	Status JobStatus
	// Counters sums the winning attempts' counters and the JobTracker's own.
	Counters Counters
	// Failures continues the job's list of failed attempts, which only grows.
	// The list stops at a limit, but always has the attempt that failed the job.
	Failures []AttemptFailure
}

// An AttemptFailure says why an attempt failed.
type AttemptFailure struct {
	Attempt    AttemptID
	Tracker    string
	Diagnostic string
}
