package rpc

import "howdah/conf"

// What JobTrackers ask of each other, apart from Raft.
var (
	// Probe asks any JobTracker what it remembers.
	Probe = declare[Empty, Memory]("Probe", RoleJobTracker, Reads, callTimeout)
	// Enrol asks the leader to take in a member that has no state, which gives its
	// own address. It loses any vote that it had, until it has caught up.
	Enrol = declare[string, Enrolment]("Enrol", RoleJobTracker, Changes, callTimeout)
)

// How administrators change the JobTrackers. The last two take a name.
var (
	// AddJobTracker makes a running JobTracker that has no state a member.
	AddJobTracker = declare[conf.Daemon, Empty]("AddJobTracker", RoleAdministrator, Changes, callTimeout)
	// RemoveJobTracker is Refused if the other members would have no quorum.
	RemoveJobTracker = declare[string, Empty]("RemoveJobTracker", RoleAdministrator, Changes, callTimeout)
	// TransferLeadership returns once that member leads.
	TransferLeadership = declare[string, Empty]("TransferLeadership", RoleAdministrator, Changes, callTimeout)
)

// The states of a JobTracker.
const (
	Leading   = "leader"
	Following = "follower"
	// Behind is a follower that has yet to catch up with the log.
	Behind = "behind"
	// Learning is a new member, which has no vote until it has caught up.
	Learning    = "joining"
	Unreachable = "unreachable"
)

// Ready reports whether the JobTracker has the whole log, and a vote.
func (s JobTrackerStatus) Ready() bool { return s.State == Leading || s.State == Following }

// A Position is a place in the Raft log.
type Position struct{ Term, Index uint64 }

// Memory is a JobTracker's answer to a Probe.
type Memory struct {
	Name string
	// Life tells this run of the daemon from any other.
	Life uint64
	// Members is the group as its log has it or, if it has no log, as configured.
	Members []conf.Daemon
	// Last is the end of its log.
	Last Position
	// Blank means that it has no state, and Unused that it has none of any value:
	// it has never seen an election.
	Blank, Unused bool
	// Founders has the lives that were found unused when the group was founded.
	Founders []uint64
	// Leader is the address of the member that it takes to lead, or "".
	Leader string
}

// An Enrolment lets a JobTracker with no state into the group.
type Enrolment struct {
	// Epoch is the term at which the group was last restored or recovered, or 0.
	Epoch uint64
	// Index is that of the log entry that lists it with no vote.
	Index uint64
}
