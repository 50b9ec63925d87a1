package leader

import (
	"testing"

	"howdah/rpc"
)

func TestSubmitIsSafeToRepeat(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		spec := r.spec(1, 1)
		r.failOver()
		start(r, r.SubmitJob, ada, spec).get()
		start(r, r.SubmitJob, rpc.Peer{Name: "bob"}, spec).fails(rpc.Refused)
		equal(t, r.job(spec.ID).Status.User, "ada")
		start(r, r.KillJob, ada, spec.ID).get()
		writes := r.log.writes()
		start(r, r.SubmitJob, ada, spec).get()
		equal(t, r.job(spec.ID).Status.State, rpc.JobKilled)

		spec.ID.Number++
		start(r, r.SubmitJob, ada, spec).fails(rpc.Refused)
		equal(t, r.log.writes(), writes)
	})
}

func TestKillIsRefusedOnceAnotherOutcomeIsDecided(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		a, id := r.working(2, 0)
		a.succeeds("m0_0").obeys("").succeeds("m1_0").obeys("launch c0_0")
		start(r, r.KillJob, ada, id).fails(rpc.Refused)
		a.succeeds("c0_0").obeys("kill job 1")
		start(r, r.KillJob, ada, id).fails(rpc.Refused)

		id = r.submit(1, 0)
		a.send().obeys("launch s0_0").attempt("s0_0").Fatal = true
		a.reports("s0_0", rpc.AttemptFailed).obeys("launch c0_0")
		start(r, r.KillJob, ada, id).fails(rpc.Refused)

		id = r.submit(1, 0)
		start(r, r.KillJob, ada, id).get()
		start(r, r.KillJob, ada, id).get()
		start(r, r.KillJob, ada, rpc.JobID{}).fails(rpc.NotFound)

		var states []rpc.JobState
		for _, job := range start(r, r.ListJobs, ada, rpc.JobFilter{All: true}).get() {
			states = append(states, job.State)
		}
		equal(t, states, []rpc.JobState{rpc.JobSucceeded, rpc.JobPrep, rpc.JobKilled})
		equal(t, len(start(r, r.ListJobs, ada, rpc.JobFilter{}).get()), 1)
	})
}

func TestWaitingClientHearsOfEachFailureOnce(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		a, id := r.working(2, 0)
		wait := func(seen int) *call[rpc.JobReport] {
			return start(r, r.GetJob, ada, rpc.JobQuery{ID: id, SeenFailures: seen, Park: true})
		}
		waiting := wait(0)
		a.succeeds("m1_0").obeys("")
		equal(t, waiting.held(), true)
		failed := a.attempt("m0_0")
		failed.Diagnostic = "boom"
		want := []rpc.AttemptFailure{{Attempt: failed.ID, Tracker: "a", Diagnostic: "boom"}}
		a.reports("m0_0", rpc.AttemptFailed).obeys("launch m0_1")
		equal(t, waiting.get().Failures, want)

		waiting = wait(1)
		pass(rpc.MaxPark)
		equal(t, len(waiting.get().Failures), 0)
		wait(-1).fails(rpc.Refused)
		waiting = wait(99)
		r.failOver()
		waiting.fails(rpc.NotLeader)
	})
}

func TestCutOffLeaderDoesNotDenyAJob(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		start(r, r.GetJob, ada, rpc.JobQuery{}).fails(rpc.NotFound)
		r.log.cutOff = true
		start(r, r.GetJob, ada, rpc.JobQuery{}).fails(rpc.NotLeader)
	})
}

func TestJobNeedsAnOpenQueue(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		spec := r.spec(1, 0)
		for _, spec.Queue = range []string{"closed", "unknown"} {
			start(r, r.SubmitJob, ada, spec).fails(rpc.Refused)
		}
		r.submit(1, 0)
		equal(t, start(r, r.ListQueues, ada, rpc.Empty{}).get(), []rpc.QueueStatus{
			{Name: "default", Info: "fifo; 1 job, in 0 of 0 map slots and 0 of 0 reduce slots"},
			{Name: "closed", Stopped: true, Info: "fifo; 0 jobs, in 0 of 0 map slots and 0 of 0 reduce slots"},
		})
	})
}

func TestAttemptsAndConfOutliveTheirJob(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		a, id := r.working(2, 1)
		list := func(from int) rpc.AttemptPage {
			return start(r, r.ListAttempts, ada, rpc.AttemptQuery{Job: id, From: from}).get()
		}
		stop := rpc.AttemptStop{ID: a.attempt("m0_0").ID}
		a.attempt("m1_0").Status = "thinking"
		a.send()
		start(r, r.StopAttempt, ada, stop).get()
		start(r, r.StopAttempt, ada, stop).get()
		start(r, r.StopAttempt, ada, rpc.AttemptStop{ID: stop.ID, Fail: true}).fails(rpc.Refused)
		page := list(1)
		equal(t, []int{len(page.Ended), len(page.Running), len(page.Pending)}, []int{1, 1, 2})
		equal(t, page.Running[0].Status, "thinking")

		change := rpc.PriorityChange{Job: id, Priority: rpc.VeryHigh}
		start(r, r.SetPriority, ada, change).get()
		start(r, r.KillJob, ada, id).get()
		a.obeys("kill m0_0").send().obeys("kill m1_0, launch c0_0").succeeds("c0_0").obeys("kill job 1")
		start(r, r.SetPriority, ada, change).fails(rpc.Refused)
		equal(t, r.job(id).Status.Priority, rpc.VeryHigh)
		equal(t, list(1).Ended[0], page.Ended[0])
		equal(t, len(list(0).Ended), 4)
		equal(t, start(r, r.GetJobConf, ada, id).get()["colour"], "grey")
		start(r, r.GetJobConf, ada, rpc.JobID{}).fails(rpc.NotFound)
	})
}

func TestJobThatCouldNeverRunOrIsOneTooManyIsRefused(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		a := r.newTracker("a", 1)
		a.beat.Tracker.MemoryMB = 8192
		a.send()
		refused := func(rules rpc.TaskRules, want string) {
			spec := r.spec(1, 0)
			spec.Rules[rpc.MapTask] = rules
			call := start(r, r.SubmitJob, ada, spec)
			call.fails(rpc.Refused)
			equal(t, call.err.Error(), want)
		}
		refused(rpc.TaskRules{MaxAttempts: 1, Cores: 3}, "a map asks for 3 cores, and no TaskTracker has more than 2 map slots; lower mapreduce.map.cpu.vcores")
		refused(rpc.TaskRules{MaxAttempts: 1, MemoryMB: 9000},
			"a map asks for 9000 MiB, and no TaskTracker with its cores has that much (the most is 8192); lower mapreduce.map.memory.mb")
		for range 3 {
			r.submit(1, 0)
		}
		refused(rpc.TaskRules{MaxAttempts: 1}, "ada has 3 unfinished jobs, which is the limit; wait for some, or raise howdah.jobtracker.jobs.per.user")
	})
}
