package rpc

import "time"

// Limits on what a job gives the JobTracker to keep.
const (
	MaxConfSize    = 256 << 10 // of a JobSpec's Conf, names and values together
	MaxCachedFiles = 1000
)

// A JobSpec is what the JobTracker knows of a job. All else is in the staged
// Plan, which only the job's children read.
type JobSpec struct {
	ID          JobID
	Name, Queue string
	Priority    Priority
	Files       JobFiles
	Secrets     Secrets
	// Output and Conf are only kept to be shown, so Conf must hold no secret.
	Output string
	Conf   map[string]string

	Maps, Reduces int
	// Locations says where each map's split is stored. A split with no location is
	// local everywhere.
	Locations Placement

	// Rules is indexed by MapTask and ReduceTask.
	Rules [2]TaskRules
	// SlowStart is the share of maps that must finish before a reduce starts.
	SlowStart float64
	// MaxTrackerFailures is how many failures on one tracker make the job shun it.
	MaxTrackerFailures int
	// TaskTimeout is as in Limits.
	TaskTimeout time.Duration
}

// TaskRules say how a job's maps, or its reduces, are treated.
type TaskRules struct {
	// MaxAttempts is how many failures end a task.
	MaxAttempts int
	// MaxFailedPercent of the tasks may so end in a job that succeeds.
	MaxFailedPercent int
	Speculative      bool
	// MemoryMB is what a task asks for: -1 for DefaultMemoryMB, 0 for no limit.
	MemoryMB int
	// Cores is how many it asks for; 0 is one.
	Cores int
}

// DefaultMemoryMB holds a task that filled Hadoop's 1 GB, beside howdah's larger
// sort buffer and the copies of a very long record.
const DefaultMemoryMB = 4096

// Limits are what a tracker holds an attempt to. A zero is no limit.
type Limits struct {
	// Timeout is how long the attempt may make no progress.
	Timeout time.Duration
	// MemoryMB bounds the resident memory of the attempt's whole process tree.
	MemoryMB int
}

// JobFiles is what a TaskTracker must localise before it can run a job's tasks.
type JobFiles struct {
	// StagingDir holds what was staged for this job alone. Once the job has
	// retired, its client or the tracker of its cleanup task removes it.
	StagingDir string
	Plan       StagedFile
	// Builtin names a program inside the TaskTracker's own binary.
	// If it is empty, Programs has the job's executable for each platform.
	Builtin  string
	Programs map[Platform]StagedFile
	Cache    []CachedFile
}

// A StagedFile is a file on the cluster's file system, pinned by its content.
type StagedFile struct {
	Path   string
	SHA256 string // in hexadecimal
}

// A CachedFile is an entry of the distributed cache. Each map and reduce finds
// it in its working directory, as a link.
type CachedFile struct {
	StagedFile
	Link string
	// Archive, if set, is the extension that says how to unpack the file: ".zip",
	// ".jar", ".tar", ".tgz" or ".tar.gz". Link then leads to a directory.
	Archive    string
	Visibility Visibility
}

// A Visibility says which jobs may share a tracker's copy of a cached file.
type Visibility uint8

// The visibilities. These numbers are stored.
const (
	JobOnly Visibility = iota
	Private            // the same user's jobs
	Public
)
