package rpc

// GetCluster asks the leading JobTracker about the cluster.
var GetCluster = Method[Empty, ClusterStatus]{"GetCluster", RoleUser, callTimeout}

// ClusterStatus is the leader's view of the cluster.
type ClusterStatus struct {
	Leader       string              `json:"leader"`
	Term         uint64              `json:"term"`
	JobTrackers  []JobTrackerStatus  `json:"jobtrackers"`
	TaskTrackers []TaskTrackerStatus `json:"tasktrackers"` // ordered by name
	LiveJobs     int                 `json:"liveJobs"`
}

// JobTrackerStatus describes one member of the Raft group.
type JobTrackerStatus struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	State   string `json:"state"` // leader, follower or unreachable
}

// TaskTrackerStatus describes a TaskTracker that has joined and is not lost.
type TaskTrackerStatus struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Rack    string `json:"rack"`
	// Heard is false until the tracker has sent this leader a heartbeat.
	Heard          bool `json:"heard"`
	MapSlots       int  `json:"mapSlots"`
	ReduceSlots    int  `json:"reduceSlots"`
	RunningMaps    int  `json:"runningMaps"`
	RunningReduces int  `json:"runningReduces"`
}
