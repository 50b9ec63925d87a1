package rpc

import (
	"slices"
	"time"
)

// What TaskTrackers ask of the leading JobTracker. A tracker's name is the one
// in its certificate.
var (
	// SendHeartbeat reports all that a tracker holds, and fetches its orders.
	//
	// A heartbeat with no result to acknowledge and no orders to fetch is parked
	// for up to its Crowd's Park. A tracker with news sends the next one at once,
	// which releases the parked one, and it obeys only the reply to its latest.
	SendHeartbeat = declare[Heartbeat, HeartbeatReply]("SendHeartbeat", RoleTaskTracker, Changes, callTimeout+2*longestSpread)
	// GetMapEvents says where a job's map outputs are. It is parked for up to
	// MaxPark while there is no news, and fails with NotFound once the job retires.
	GetMapEvents = declare[MapEventQuery, MapEvents]("GetMapEvents", RoleTaskTracker, Reads, callTimeout)
)

// TrackerInfo is what stays the same through one incarnation of a tracker.
type TrackerInfo struct {
	// Incarnation is random, and new each time the tracker starts empty.
	Incarnation           uint64
	Address               string // where it serves the shuffle
	Location              Location
	MapSlots, ReduceSlots int
	// MemoryMB is what its tasks may ask for, all together. 0 is unknown.
	MemoryMB int
	Users    Admission
	Platform Platform
}

// A Heartbeat is a tracker's whole state.
type Heartbeat struct {
	Tracker TrackerInfo
	// Sequence grows with each heartbeat, so that a late one can be ignored.
	Sequence uint64
	// Joining is true until this incarnation has had a reply. It replaces any
	// earlier incarnation, whose attempts and map outputs are then lost.
	// A joining heartbeat is not parked.
	Joining bool
	// Leaving says that the tracker has stopped, and is to be counted as lost.
	Leaving bool
	// Unhealthy says in one line why the tracker is to get no new task, if it is
	// not. What runs there goes on, and its map output is still served.
	Unhealthy string
	// Attempts has the attempts that run, and those whose results no reply has
	// yet acknowledged.
	Attempts []AttemptReport
	// Jobs has the jobs of which the tracker holds files.
	Jobs []JobID
}

// HasResult reports whether an attempt in the heartbeat has ended.
func (h *Heartbeat) HasResult() bool {
	return slices.ContainsFunc(h.Attempts, func(report AttemptReport) bool { return report.State.Finished() })
}

// An AttemptState is a stage in an attempt's life.
type AttemptState uint8

// The states. These numbers are stored.
const (
	AttemptRunning  AttemptState = iota
	AttemptStopping              // told to die, and still holding its slot
	AttemptSucceeded
	AttemptFailed
	AttemptKilled // ended through no fault of the task's
)

// Finished reports whether the state is final.
func (s AttemptState) Finished() bool { return s >= AttemptSucceeded }

// MaxDiagnosticSize caps the text that explains an attempt's end.
const MaxDiagnosticSize = 8 << 10

// MaxStatusSize caps a task's status text, and a tracker's reason to be unhealthy.
const MaxStatusSize = 512

// An AttemptReport is a tracker's word on one attempt.
type AttemptReport struct {
	ID       AttemptID
	Slot     TaskKind // as launched
	Width    int      // as launched
	State    AttemptState
	Progress float64 // from 0 to 1
	// Status is the task's latest word on itself, or what it waits for.
	Status string
	// LostOutputs names map attempts whose output this reduce cannot fetch, gets
	// too slowly, or found corrupt. They are repeated until the map has run again.
	LostOutputs []AttemptID

	// Diagnostic says why it failed or was killed. Its first line stands alone.
	Diagnostic string
	// Fatal marks a failure that no retry can mend, which ends the task at once.
	Fatal bool
	// Declined marks a kill by a tracker that cannot run any task of this job.
	Declined bool

	// These come with success.
	Counters Counters
	Digest   uint64 // of a map's output for the reduces
	Wrote    bool   // it left files for the job's commit to publish
}

// A HeartbeatReply acknowledges every result in its heartbeat. Its actions are
// the difference between what is logged and what was reported, so a reply that
// is lost is simply given again.
type HeartbeatReply struct {
	// Term is the leader's Raft term. A tracker ignores a reply from an older
	// term than it has seen.
	Term uint64
	// Crowd sets the pace of the tracker's next calls, as a [Leader] sees to. For the
	// length of Rest, the tracker sends no heartbeat without news.
	Crowd Crowd
	Rest  time.Duration
	// Revocations changes whenever GetRevocations has something new.
	Revocations int64
	// JobTrackers has the members' addresses, which a [Leader] adds to its own list.
	JobTrackers []string
	// Reinitialise tells an incarnation that the leader does not know to drop
	// everything and join anew.
	Reinitialise bool
	KillJobs     []JobID // retired: end their children and delete their files
	KillAttempts []AttemptID
	Launch       []Launch // setup and cleanup tasks, then maps, then reduces
}

// A Launch orders a tracker to start an attempt.
type Launch struct {
	Attempt AttemptID
	Slot    TaskKind // MapTask or ReduceTask
	// Width is how many such slots it takes. With 0 it is queued: it takes one when
	// one comes free, and is reported as killed if none does within QueuePatience.
	Width  int
	Maps   int // how many the job has
	Limits Limits
	// Job is left out if the heartbeat listed the job as one that the tracker holds.
	Job *JobBrief

	// Commit tells a cleanup task to publish the output, and not to abort.
	Commit bool
	// LastTry comes with Commit if no attempt will follow a failure of this one.
	LastTry bool
	// Winners comes with Commit. It has the winning attempts that wrote files.
	Winners []Winner
}

// QueuePatience is how long an attempt may wait on its tracker for a slot.
const QueuePatience = 2 * time.Second

// A JobBrief is what a tracker must be told once for each job.
type JobBrief struct {
	User    string
	Files   JobFiles
	Secrets Secrets
}

// A Winner is an attempt, within its job.
type Winner struct {
	Kind       TaskKind
	Index, Try int
}

// In returns the winner's id.
func (w Winner) In(job JobID) AttemptID {
	return AttemptID{Task: TaskID{Job: job, Kind: w.Kind, Index: w.Index}, Try: w.Try}
}

// A MapEventQuery asks for a job's map events from a position on. Positions
// are replicated, so they stay valid through a failover.
type MapEventQuery struct {
	Job  JobID
	From int
	// Term is the newest that the tracker has seen. A deposed leader, which may
	// not know that an output was replaced, answers NotLeader to a newer one.
	Term uint64
}

// MapEvents is a page of a job's map completions. It leaves out those whose
// output has since been lost; a later event for the same map replaces an earlier.
type MapEvents struct {
	Events []MapEvent
	Next   int // the From of the next query
}

// A MapEvent says that a map has finished, and where its output is.
type MapEvent struct {
	Attempt AttemptID
	// Address is the tracker's. It is empty if the map has failed for good and the
	// job goes on without it.
	Address string
}
