package conf

import (
	"math"
	"time"
)

// MaxReduces and MaxMaps bound the size of one job.
const (
	MaxMaps    = 1_000_000
	MaxReduces = 100_000
)

// Keys that describe a cluster.
var (
	JobTrackerAddresses = declare(addressList, Declaration{
		Name: "mapreduce.jobtracker.address", OldName: "mapred.job.tracker", Default: "local",
		Meaning: "The JobTrackers as HOST:PORT, with commas between; the Nth is jobtracker-N. `local` runs each job on an embedded cluster.",
	})
	Framework = declare(oneOf("classic", "local", "yarn"), Declaration{
		Name: "mapreduce.framework.name", Default: "classic",
		Meaning: "`local` forces the embedded cluster. `yarn` with no JobTracker is an error.",
	})
	DefaultFS = declare(word, Declaration{
		Name: "fs.defaultFS", OldName: "fs.default.name", Default: "file:///",
		Meaning: "The file system of paths that name none.",
	})
	StagingDir = PathKey{declare(onePath, Declaration{
		Name: "mapreduce.jobtracker.staging.root.dir", Default: "staging",
		Meaning: "Where clients put a job's program and plan. Every TaskTracker must see it at the same path. The embedded cluster stages in its scratch space.",
	})}
	KeysDir = PathKey{declare(onePath, Declaration{
		Name: "howdah.keys.dir", Default: "keys",
		Meaning: "The certificates and keys that `howdah init` made.",
	})}
	LogLevel = declare(oneOf("debug", "info", "warn", "error"), Declaration{
		Name: "howdah.log.level", Default: "info",
		Meaning:    "The least severe messages that a daemon logs.",
		ForDaemons: true,
	})
)

// Keys that a JobTracker reads.
var (
	StateDir = PathKey{declare(onePath, Declaration{
		Name: "howdah.jobtracker.state.dir", Default: "state",
		Meaning:    "Holds a directory for each JobTracker, with its Raft log, snapshots and job history. Keep it on a local disk.",
		ForDaemons: true,
	})}
	ElectionTimeout = declare(countOf(time.Millisecond, 5, 60_000), Declaration{
		Name: "howdah.jobtracker.election.timeout", Default: "300",
		Meaning:    "Milliseconds without word from the leader before a JobTracker stands for election.",
		ForDaemons: true,
	})
	SnapshotEntries = declare(integer(1, math.MaxInt32), Declaration{
		Name: "howdah.jobtracker.snapshot.entries", Default: "8192",
		Meaning:    "Raft log entries between snapshots.",
		ForDaemons: true,
	})
	RetainedJobs = declare(integer(100, 1_000_000), Declaration{
		Name: "mapreduce.jobtracker.retiredjobs.cache.size", OldName: "mapred.job.tracker.retiredjobs.cache.size", Default: "1000",
		Meaning:    "How many finished jobs the history keeps.",
		ForDaemons: true,
	})
	TrackerExpiry = declare(countOf(time.Millisecond, 100, math.MaxInt32), Declaration{
		Name: "mapreduce.jobtracker.expire.trackers.interval", OldName: "mapred.tasktracker.expiry.interval", Default: "15000",
		Meaning:    "Milliseconds of silence after which a TaskTracker is lost and its work is run again.",
		ForDaemons: true,
	})
)

// Keys that a TaskTracker reads.
var (
	MapSlots = declare(integer(0, 4096), Declaration{
		Name: "mapreduce.tasktracker.map.tasks.maximum", OldName: "mapred.tasktracker.map.tasks.maximum", Default: "0",
		Meaning:    "Map slots on a TaskTracker. 0 shares the host's cores among its TaskTrackers.",
		ForDaemons: true,
	})
	ReduceSlots = declare(integer(0, 4096), Declaration{
		Name: "mapreduce.tasktracker.reduce.tasks.maximum", OldName: "mapred.tasktracker.reduce.tasks.maximum", Default: "0",
		Meaning:    "Reduce slots on a TaskTracker. 0 shares the host's cores among its TaskTrackers.",
		ForDaemons: true,
	})
	Rack = declare(word, Declaration{
		Name: "howdah.tasktracker.rack", Default: "/default-rack",
		Meaning:    "The rack that this host's TaskTrackers report to the scheduler.",
		ForDaemons: true,
	})
	LocalDir = PathKey{declare(onePath, Declaration{
		Name: "mapreduce.cluster.local.dir", OldName: "mapred.local.dir", Default: "local",
		Meaning:    "Scratch space for map output, on a local disk. Unless it is set, the embedded cluster uses the temporary directory.",
		ForDaemons: true,
	})}
	TaskLogDir = PathKey{declare(onePath, Declaration{
		Name: "howdah.task.log.dir", Default: "logs/userlogs",
		Meaning:    "Holds JOB/ATTEMPT/stdout, stderr and syslog. The embedded cluster keeps them only if this is set, in a subdirectory for each run.",
		ForDaemons: true,
	})}
	TaskLogRetention = declare(countOf(time.Hour, 1, 1_000_000), Declaration{
		Name: "mapreduce.job.userlog.retain.hours", OldName: "mapred.userlog.retain.hours", Default: "24",
		Meaning:    "Hours for which a TaskTracker keeps a finished job's task logs.",
		ForDaemons: true,
	})
)

// Keys that describe one job.
var (
	JobName = declare(word, Declaration{
		Name: "mapreduce.job.name", OldName: "mapred.job.name",
		Meaning: "The name that the job is listed under, in place of its own.",
	})
	JobPriority = declare(oneOf("VERY_HIGH", "HIGH", "NORMAL", "LOW", "VERY_LOW"), Declaration{
		Name: "mapreduce.job.priority", OldName: "mapred.job.priority", Default: "NORMAL",
		Meaning: "VERY_HIGH, HIGH, NORMAL, LOW or VERY_LOW. Jobs get slots by priority, then by submission time.",
	})
	Maps = declare(integer(0, MaxMaps), Declaration{
		Name: "mapreduce.job.maps", OldName: "mapred.map.tasks", Default: "0",
		Meaning: "How many maps to aim for. 0 suits the input and the cluster's slots.",
	})
	Reduces = declare(integer(-1, MaxReduces), Declaration{
		Name: "mapreduce.job.reduces", OldName: "mapred.reduce.tasks", Default: "-1",
		Meaning: "The number of reducers. -1 suits the input and the cluster's slots; 0 writes the maps' output unsorted.",
	})
	MinSplitSize = declare(integer(0, math.MaxInt), Declaration{
		Name: "mapreduce.input.fileinputformat.split.minsize", OldName: "mapred.min.split.size", Default: "0",
		Meaning: "The least split size to aim for, in bytes. It beats the maximum.",
	})
	MaxSplitSize = declare(integer(1, math.MaxInt), Declaration{
		Name: "mapreduce.input.fileinputformat.split.maxsize", OldName: "mapred.max.split.size", Default: "134217728",
		Meaning: "The greatest split size to aim for, in bytes.",
	})
	RecursiveInput = declare(boolean, Declaration{
		Name: "mapreduce.input.fileinputformat.input.dir.recursive", OldName: "mapred.input.dir.recursive", Default: "false",
		Meaning: "Whether to read the subdirectories of an input directory. If false, one is an error.",
	})
	MaxLineLength = declare(integer(1, 1<<30), Declaration{
		Name: "mapreduce.input.linerecordreader.line.maxlength", OldName: "mapred.linerecordreader.maxlength", Default: "536870912",
		Meaning: "The longest input line, in bytes. A longer one fails the job.",
	})
	SortMegabytes = declare(number(0.001, 2047), Declaration{
		Name: "mapreduce.task.io.sort.mb", OldName: "io.sort.mb", Default: "256",
		Meaning: "MiB in which a map combines and sorts before it spills to disk. Only the part in use takes memory.",
	})
	MergeWidth = declare(integer(2, 10_000), Declaration{
		Name: "mapreduce.task.io.sort.factor", OldName: "io.sort.factor", Default: "100",
		Meaning: "How many sorted segments are merged at once. More take several passes.",
	})
	SlowStart = declare(number(0, 1), Declaration{
		Name: "mapreduce.job.reduce.slowstart.completedmaps", OldName: "mapred.reduce.slowstart.completed.maps", Default: "0.05",
		Meaning: "The share of maps that must finish before reducers start.",
	})
	MaxMapAttempts = declare(integer(1, 100), Declaration{
		Name: "mapreduce.map.maxattempts", OldName: "mapred.map.max.attempts", Default: "4",
		Meaning: "How many failures of one map fail the job.",
	})
	MaxReduceAttempts = declare(integer(1, 100), Declaration{
		Name: "mapreduce.reduce.maxattempts", OldName: "mapred.reduce.max.attempts", Default: "4",
		Meaning: "How many failures of one reduce fail the job.",
	})
	OutputSeparator = declare(verbatim, Declaration{
		Name: "mapreduce.output.textoutputformat.separator", OldName: "mapred.textoutputformat.separator", Default: "\t",
		Meaning: "What stands between key and value in the output.",
	})
)
