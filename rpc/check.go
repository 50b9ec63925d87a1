package rpc

import "time"

// CheckTracker has a TaskTracker try, as the caller, what the caller's jobs need of it.
var CheckTracker = declare[Trial, TrialResult]("CheckTracker", RoleUser, Reads, TrialPatience+callTimeout)

const (
	// TrialPatience is how long a tracker waits for storage in a trial.
	TrialPatience = 20 * time.Second
	// TrialQuestion is the file that holds a trial's token.
	TrialQuestion = "question"
	// MaxTrialDirs bounds a trial's Dirs.
	MaxTrialDirs = 16
)

// A Trial names directories in which the caller has just left a TrialQuestion. A
// tracker reads each, and writes the token to a file of its own beside it.
type Trial struct {
	Token   string
	Dirs    []string
	Answer  string // the name of that file
	Secrets Secrets
}

// A TrialResult says how a trial went.
type TrialResult struct {
	// Declined says why the tracker would not run the caller's jobs. Then it tried nothing.
	Declined string
	// Account is the one under which it runs them.
	Account string
	// Faults each name their way out.
	Faults []string
}
