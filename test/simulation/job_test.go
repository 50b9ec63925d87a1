package simulation

import (
	"slices"
	"strings"
	"time"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A job is a user's client, the job's code, and its output directory.
type job struct {
	*world
	spec rpc.JobSpec
	user string
	// These are the longest that a map or a reduce takes, and a setup or a cleanup.
	taskTime, choreTime time.Duration
	// erratic maps give other output each time.
	erratic bool
	// poisoned is a task that always fails, if the job has it.
	poisoned rpc.TaskID
	fatal    bool

	submitted, killed, hasFailed, judged bool
	// cleanup is the order that its first cleanup attempt carried out.
	cleanup *rpc.Launch
}

func newJob(w *world) *job {
	j := &job{
		world: w, user: "ada", taskTime: pick(w, 20*time.Millisecond, 500*time.Millisecond, 3*time.Second), erratic: w.chance(0.5),
		poisoned: rpc.TaskID{Kind: pick(w, rpc.MapTask, rpc.ReduceTask), Index: pick(w, 0, 2, 99, 99, 99, 99)}, fatal: w.chance(0.3),
		spec: rpc.JobSpec{
			Files: rpc.JobFiles{Plan: rpc.StagedFile{Path: "plan"}, Builtin: "job"}, Priority: rpc.Priority(w.random.IntN(3)),
			Maps: w.random.IntN(9), Reduces: w.random.IntN(4), SlowStart: pick(w, 0, 0.05, 1), Queue: pick(w, "a", "b"), MaxTrackerFailures: pick(w, 1, 3),
		},
	}
	j.choreTime = j.taskTime
	if j.taskTime < 100*time.Millisecond && w.chance(0.3) {
		j.spec.Maps = 40 // enough for some to be queued
	}
	for kind := range j.spec.Rules {
		j.spec.Rules[kind] = rpc.TaskRules{
			MaxAttempts: pick(w, 1, 4, 4), MaxFailedPercent: pick(w, 0, 0, 50), Speculative: w.chance(0.8), MemoryMB: pick(w, -1, -1, 2048),
		}
	}
	if w.chance(0.5) {
		for range j.spec.Maps {
			j.spec.Locations.Add(pick(w, places...))
		}
	}
	return j
}

func (w *world) start(j *job, after time.Duration) {
	w.jobs = append(w.jobs, j)
	w.after(after, j.persist)
}

func (j *job) writers() rpc.TaskKind {
	if j.spec.Reduces > 0 {
		return rpc.ReduceTask
	}
	return rpc.MapTask
}

// persist takes the client's next step, and repeats any that gets no answer.
func (j *job) persist() {
	switch retired := j.raft.retired[j.spec.ID]; {
	case j.spec.ID == rpc.JobID{}:
		j.call(j.takeID)
	case !j.submitted:
		j.call(j.submit)
	case retired != nil:
		j.judge(retired)
		return
	}
	j.after(j.upTo(time.Second), j.persist)
}

func (j *job) takeID(l *leader) {
	id, err := l.NewJobID(j.user)
	require(err == nil, "no job id was given")
	l.conclude(func() {
		j.send(func() {
			if j.spec.ID == (rpc.JobID{}) {
				require(j.jobOf[id] == nil, "a job's id was used twice", id)
				j.spec.ID, j.jobOf[id] = id, j
				j.call(j.submit)
			}
		})
	})
}

func (j *job) submit(l *leader) {
	submit, pages, err := state.Submission(j.spec, j.user)
	require(err == nil, "a sound job was refused")
	err = l.Submit(submit, pages)
	l.conclude(func() {
		j.send(func() { j.submitted = j.submitted || err == nil || j.raft.retired[j.spec.ID] != nil })
	})
}

// meddle kills the job, changes its priority, or stops one of its attempts.
func (j *job) meddle() {
	order := j.random.IntN(4)
	j.killed, j.hasFailed = j.killed || order == 0, j.hasFailed || order == 3
	j.call(func(l *leader) {
		defer l.conclude(func() {})
		switch live := l.Draft().Jobs[j.spec.ID]; {
		case order == 0:
			l.Kill(j.spec.ID, "bob")
		case order == 1:
			_, err := l.Prioritise(rpc.PriorityChange{Job: j.spec.ID, Priority: pick(j.world, rpc.VeryLow, rpc.VeryHigh)})
			require(err == nil, "a priority was refused")
		case live != nil && len(live.Attempts) > 0:
			l.Stop(rpc.AttemptStop{ID: pick(j.world, live.AttemptIDs()...), Fail: order == 3}, "bob")
		}
	})
}

// cleanUp is what a cleanup attempt does to storage, at any time that it runs.
func (j *job) cleanUp(order rpc.Launch) {
	if j.cleanup == nil {
		j.cleanup = &order
	}
	require(order.Commit == j.cleanup.Commit && slices.Equal(order.Winners, j.cleanup.Winners), "two cleanups were told different things", j.spec.ID)
	for i, winner := range order.Winners {
		id := winner.In(j.spec.ID)
		part, first := j.launched[id], j.launched[order.Winners[0].In(j.spec.ID)]
		require(part != nil && part.report.Wrote, "an attempt that left no output was published", id)
		require(i == 0 || order.Winners[i-1].Index < winner.Index, "a task was published twice", id)
		require(slices.Equal(part.read, first.read), "published reduces read different outputs of a map", id, first.Attempt)
	}
}

// judge holds a job's last word against what really happened.
func (j *job) judge(retired *state.Retirement) {
	j.judged = true
	id, status := j.spec.ID, retired.Status
	tallied := func(name string) int64 { return retired.Counters.Get(rpc.JobGroup, name) }
	j.seen["jobs "+status.State.String()]++
	j.seen["backups"] += tallied("Speculative map tasks") + tallied("Speculative reduce tasks")
	j.seen["tasks left out"] += tallied("Omitted map tasks") + tallied("Omitted reduce tasks")

	switch status.State {
	case rpc.JobKilled:
		require(j.killed && (j.cleanup == nil || !j.cleanup.Commit), "a job was killed unasked, or after its commit began", id)
		return
	case rpc.JobFailed:
		require(j.hasFailed || strings.Contains(status.Failure, "failed 10 times"), "a job failed though no task did: "+status.Failure, id)
		return
	}
	require(j.cleanup != nil && j.cleanup.Commit, "a job succeeded without a commit", id)
	done := func(kind rpc.TaskKind, count int) int64 {
		left := tallied("Omitted " + kind.String() + " tasks")
		require(left == 0 || j.hasFailed && int(left)*100 <= j.spec.Rules[kind].MaxFailedPercent*count, "too many tasks were left out", id)
		require(retired.Counters.Get("done", kind.String()) == int64(count)-left, "the counters do not count each task once", id)
		return int64(count) - left
	}
	parts := done(rpc.MapTask, j.spec.Maps)
	if j.spec.Reduces > 0 {
		parts = done(rpc.ReduceTask, j.spec.Reduces)
	}
	require(int64(len(j.cleanup.Winners)) == parts, "a part of the output is missing", id)
}
