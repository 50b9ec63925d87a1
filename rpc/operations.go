package rpc

// How administrators take TaskTrackers out of service, and save the cluster's state.
var (
	// DrainTracker keeps new tasks from a tracker, through restarts and failovers.
	DrainTracker = declare[Drain, Empty]("DrainTracker", RoleAdministrator, Changes, callTimeout)
	// RefreshNodes has the leader read its hosts files. If they are wrong it is
	// Refused, and the old lists stay.
	RefreshNodes = declare[Empty, NodesReport]("RefreshNodes", RoleAdministrator, Changes, callTimeout)
	// StartBackup freezes the leader's state, to be read under a name that the caller
	// chooses. It ends any backup of another name.
	StartBackup = declare[string, Empty]("StartBackup", RoleAdministrator, Changes, callTimeout)
	// ReadBackup returns the next page, or the last again. An empty one is the end.
	ReadBackup = declare[BackupPage, []byte]("ReadBackup", RoleAdministrator, Reads, callTimeout)
)

// A tracker on leave gets no new task. It is Draining or Decommissioning until no
// job needs it, and is then safe to stop.
const (
	Draining        = "draining"
	Drained         = "drained"
	Decommissioning = "decommissioning"
	Decommissioned  = "decommissioned"
)

// A Drain takes a tracker out of service or, with Undo, puts it back.
type Drain struct {
	Tracker string
	Undo    bool
}

// A NodesReport says what the hosts files mean for the running trackers.
type NodesReport struct {
	// Excluded names trackers, and Unmatched the exclude file's entries that name none.
	Excluded, Unmatched []string
}

// A BackupPage asks for a page of a backup. The first is number 1.
type BackupPage struct {
	Backup string
	Number int
}
