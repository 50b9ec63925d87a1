package conf

import (
	"math"
	"time"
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
		Meaning:    "Milliseconds of silence after which a TaskTracker is lost and its work is run again. It has as long to report an attempt that it was told to start. Each tracker beyond 100 adds a millisecond, up to 10 s.",
		ForDaemons: true,
	})
	HostsFile = PathKey{declare(pathOrNone, Declaration{
		Name: "mapreduce.jobtracker.hosts.filename", OldName: "mapred.hosts",
		Meaning:    "A file of hosts. Unless it is empty, TaskTrackers on any other are decommissioned. `howdah mradmin -refreshNodes` puts a change into force.",
		ForDaemons: true,
	})}
	HostsExcludeFile = PathKey{declare(pathOrNone, Declaration{
		Name: "mapreduce.jobtracker.hosts.exclude.filename", OldName: "mapred.hosts.exclude",
		Meaning:    "A file of hosts whose TaskTrackers are decommissioned: they finish what they have, and get no new task.",
		ForDaemons: true,
	})}
	MaxStrikes = declare(integer(0, 100), Declaration{
		Name: "mapreduce.jobtracker.tasktracker.maxblacklists", OldName: "mapred.max.tracker.blacklists", Default: "4",
		Meaning:    "How many jobs must shun a TaskTracker, and then succeed, for the cluster to blacklist it. 0 is never.",
		ForDaemons: true,
	})
	StrikeWindow = declare(countOf(time.Minute, 1, 1_000_000), Declaration{
		Name: "mapred.jobtracker.blacklist.fault-timeout-window", Default: "180",
		Meaning:    "Minutes for which such a job counts against the tracker.",
		ForDaemons: true,
	})
)
