package rpc

import "strings"

// What users ask of the leading JobTracker about the cluster.
var (
	// GetCluster describes the daemons.
	GetCluster = declare[Empty, ClusterStatus]("GetCluster", RoleUser, Reads, callTimeout)
	// RefreshQueues has the leader read the queues' and the scheduler's settings now.
	// If they are wrong it is Refused, and the old ones stay. Otherwise it names
	// those that have no effect.
	RefreshQueues = declare[Empty, []string]("RefreshQueues", RoleAdministrator, Changes, callTimeout)
	// ListQueues lists the queues, in the order of their configuration.
	ListQueues = declare[Empty, []QueueStatus]("ListQueues", RoleUser, Reads, callTimeout)
)

// QueueStatus describes a queue of jobs.
type QueueStatus struct {
	Name string
	// Stopped means that it takes no new job.
	Stopped bool
	// Info is the scheduler's word on it, in one line.
	Info string
	// These are the caller's rights: to submit, and to view and modify its jobs.
	MaySubmit, MayAdminister bool
}

// ClusterStatus is the leader's view of the cluster.
type ClusterStatus struct {
	Leader       string              `json:"leader"`
	Term         uint64              `json:"term"`
	JobTrackers  []JobTrackerStatus  `json:"jobtrackers"`
	TaskTrackers []TaskTrackerStatus `json:"tasktrackers"` // ordered by name
	LiveJobs     int                 `json:"liveJobs"`
	// Drained names the trackers that are to get no task, be they running or not.
	Drained []string `json:"drained,omitempty"`
	// Notices announces certificates that will soon expire.
	Notices []string `json:"notices,omitempty"`
}

// JobTrackerStatus describes one member of the Raft group.
type JobTrackerStatus struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	State   string `json:"state"` // Leading, Following, Behind, Learning or Unreachable
}

// TaskTrackerStatus describes a TaskTracker that has joined and is not lost.
type TaskTrackerStatus struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Rack    string `json:"rack"`
	// Platform is what a job's program must be built for, to run there.
	Platform Platform `json:"platform"`
	// Heard is false until the tracker has sent this leader a heartbeat.
	Heard          bool `json:"heard"`
	MapSlots       int  `json:"mapSlots"`
	ReduceSlots    int  `json:"reduceSlots"`
	RunningMaps    int  `json:"runningMaps"`
	RunningReduces int  `json:"runningReduces"`
	// Unhealthy is the tracker's own reason to take no task, and Blacklisted the
	// cluster's to give it none. Each is empty if there is no such reason.
	Unhealthy   string `json:"unhealthy,omitempty"`
	Blacklisted string `json:"blacklisted,omitempty"`
	// Leave is Draining, Drained, Decommissioning, Decommissioned or empty. NeededBy
	// then lists the jobs that still have attempts or map output there.
	Leave    string `json:"leave,omitempty"`
	NeededBy string `json:"neededBy,omitempty"`
}

// State sums the tracker up in a word, and says why if it is not active.
func (t TaskTrackerStatus) State() (state, reason string) {
	var states, reasons []string
	for _, cause := range [][2]string{{"unhealthy", t.Unhealthy}, {"blacklisted", t.Blacklisted}} {
		if cause[1] != "" {
			states, reasons = append(states, cause[0]), append(reasons, cause[1])
		}
	}
	if t.Leave != "" {
		states = append(states, t.Leave)
	}
	if t.NeededBy != "" {
		reasons = append(reasons, "it has attempts or map output of "+t.NeededBy)
	}
	switch {
	case len(states) > 0:
		return strings.Join(states, ","), strings.Join(reasons, "; ")
	case !t.Heard:
		return "awaited", ""
	}
	return "active", ""
}
