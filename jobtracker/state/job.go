package state

import (
	"maps"
	"slices"

	"howdah/rpc"
)

// TaskKinds is how many kinds of task there are.
const TaskKinds = rpc.CleanupTask + 1

// A Phase is a stage in a live job's life:
//
//	SettingUp ──► Working ──► Committing ──► retired as SUCCEEDED or FAILED
//	    └────────────┴──────► Aborting ────► retired as FAILED or KILLED
//
// Nothing leads from Committing to Aborting or back, so storage is only ever
// asked to do one of the two.
type Phase uint8

// The phases. These numbers are stored.
const (
	SettingUp Phase = iota
	Working
	Committing
	Aborting
)

// A Job is a job in progress.
type Job struct {
	Spec      rpc.JobSpec // without Locations
	Placement rpc.Placement
	User      string
	Submitted Time
	// Order is the job's place among all submissions.
	Order uint64

	Phase Phase
	// Outcome is the state in which the job is to end, once it is Committing or
	// Aborting. Unless that is success, Failure says why.
	Outcome rpc.JobState
	Failure string

	Tasks [TaskKinds]Tasks
	Wins  Wins
	// Counts has the number of tasks of each kind in each state.
	Counts [TaskKinds][taskStates]int
	// Attempts has the attempts that have not ended.
	Attempts map[rpc.AttemptID]Attempt
	// Held counts the slots that they take, by kind of task.
	Held [TaskKinds]int
	// Ended lists those that have.
	Ended Ledger
	// Pace is how long the winning attempts took, by kind.
	Pace [SlotKinds]Pace
	// MapsDone is when the last map was last settled.
	MapsDone Time

	// FailedOn has, for each task that has failed, the tracker of each failure.
	FailedOn map[rpc.TaskID][]string
	// Mishaps counts those among a task's failures that were not its own doing.
	Mishaps map[rpc.TaskID]int
	// Failures only grows.
	Failures []rpc.AttemptFailure
	// TrackerFailures counts the failures on each tracker, and Shunned names those
	// that have had too many.
	TrackerFailures map[string]int
	Shunned         []string
	// Declines is by tracker, and DeclinedSetups counts the setup attempts that they ended.
	Declines       map[string]Decline
	DeclinedSetups int

	// Outputs lists every map win, if there are reduces to read them. It only
	// grows, so a position in it stays valid.
	Outputs []Output
	// OutputsOn has the part of Outputs that each live tracker made.
	OutputsOn map[string][]Output

	Counters CounterTable
	Tallies  [tallies]int64
}

func newJob(c *Submit, order uint64, now Time) *Job {
	job := &Job{
		Spec: c.Spec, User: c.User, Submitted: now, Order: order,
		Attempts:        map[rpc.AttemptID]Attempt{},
		FailedOn:        map[rpc.TaskID][]string{},
		Mishaps:         map[rpc.TaskID]int{},
		TrackerFailures: map[string]int{},
		OutputsOn:       map[string][]Output{},
	}
	sizes := [TaskKinds]int{rpc.MapTask: c.Spec.Maps, rpc.ReduceTask: c.Spec.Reduces, rpc.SetupTask: 1, rpc.CleanupTask: 1}
	for kind, size := range sizes {
		job.Tasks[kind] = make([]Task, size)
		job.Counts[kind][Waiting] = size
	}
	return job
}

func (j *Job) clone() *Job {
	clone := *j
	for kind, tasks := range j.Tasks {
		clone.Tasks[kind] = slices.Clone(tasks)
	}
	clone.Attempts = maps.Clone(j.Attempts)
	clone.Counters = j.Counters.clone()
	clone.Declines = maps.Clone(j.Declines)
	clone.Mishaps = maps.Clone(j.Mishaps)
	clone.TrackerFailures = maps.Clone(j.TrackerFailures)
	// These only grow. Clipped, they are copied when the clone first adds to them.
	clone.FailedOn = cloneValues(j.FailedOn, slices.Clip)
	clone.Placement = rpc.Placement{Places: slices.Clip(j.Placement.Places), Replicas: slices.Clip(j.Placement.Replicas), Ends: slices.Clip(j.Placement.Ends)}
	clone.Wins = j.Wins.clone()
	clone.Ended = j.Ended.Frozen()
	clone.Shunned = slices.Clip(j.Shunned)
	clone.Failures = slices.Clip(j.Failures)
	clone.Outputs = slices.Clip(j.Outputs)
	clone.OutputsOn = cloneValues(j.OutputsOn, slices.Clip)
	return &clone
}

// Ready reports whether the job's waiting tasks of a kind may be launched.
func (j *Job) Ready(kind rpc.TaskKind) bool {
	switch kind {
	case rpc.SetupTask:
		return j.Phase == SettingUp
	case rpc.MapTask:
		return j.Phase == Working
	case rpc.ReduceTask:
		return j.Phase == Working && (j.Spec.Maps == 0 || j.share(rpc.MapTask, 0) >= j.Spec.SlowStart)
	default:
		// A setup that outlived the cleanup would leave its directory behind.
		return j.decided() && j.Counts[rpc.SetupTask][Running] == 0
	}
}

// share returns how much of a kind's work is done, given the sum of the running
// attempts' progress. The job must have tasks of that kind.
func (j *Job) share(kind rpc.TaskKind, underWay float64) float64 {
	return (float64(j.settled(kind)) + underWay) / float64(len(j.Tasks[kind]))
}

// settled counts the tasks of a kind that the job no longer waits for.
func (j *Job) settled(kind rpc.TaskKind) int {
	if j.Phase == Aborting {
		return j.Counts[kind][Won]
	}
	return j.Counts[kind][Won] + j.Counts[kind][Failed]
}

// Settled reports whether the job waits for no task of a kind.
func (j *Job) Settled(kind rpc.TaskKind) bool { return j.settled(kind) == len(j.Tasks[kind]) }

func (j *Job) decided() bool { return j.Phase == Committing || j.Phase == Aborting }

// writers returns the kind of task that writes the job's output.
func (j *Job) writers() rpc.TaskKind {
	if j.Spec.Reduces > 0 {
		return rpc.ReduceTask
	}
	return rpc.MapTask
}

// advance takes a job as far through its phases as its tasks allow.
func (s *State) advance(job *Job) {
	setup, cleanup := &job.Tasks[rpc.SetupTask][0], &job.Tasks[rpc.CleanupTask][0]
	if job.Phase == SettingUp && setup.State == Won {
		job.Phase = Working
	}
	if job.Phase == Working && job.Settled(job.writers()) {
		job.Phase, job.Outcome = Committing, rpc.JobSucceeded
		s.killAttempts(job) // reruns of maps that no reduce needs any more
	}
	untouched := job.Phase == Aborting && job.Untouched()
	if cleanup.State == Won || cleanup.State == Failed || untouched {
		s.retire(job)
	} else {
		s.touch(job)
	}
}

func (s *State) retire(job *Job) {
	s.strikeShunned(job)
	s.effects.Retired = &Retirement{JobReport: job.finalReport(s.Now), Conf: job.Spec.Conf, Ended: job.Ended}
	delete(s.Jobs, job.Spec.ID)
}

// failJob records that a task has failed for good.
func (s *State) failJob(job *Job, cause string) {
	switch job.Phase {
	case SettingUp, Working:
		s.abort(job, rpc.JobFailed, cause)
	case Committing:
		// Some output may be published already, and an abort would not undo that.
		job.Outcome, job.Failure = rpc.JobFailed, cause
	case Aborting:
		// The first cause is the one that the user needs.
	}
}

func (s *State) abort(job *Job, outcome rpc.JobState, cause string) {
	job.Phase, job.Outcome, job.Failure = Aborting, outcome, cause
	s.killAttempts(job)
}

func (s *State) killAttempts(job *Job) {
	for _, id := range job.AttemptIDs() {
		s.kill(job, id, "the job no longer needs it")
	}
}

// AttemptIDs returns the attempts that have not ended, in order.
func (j *Job) AttemptIDs() []rpc.AttemptID {
	return slices.SortedFunc(maps.Keys(j.Attempts), rpc.AttemptID.Compare)
}
