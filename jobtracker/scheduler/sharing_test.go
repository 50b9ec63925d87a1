package scheduler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// share makes each queue a pool, under rules that amend an unlimited one's.
func (b *bench) share(amend map[string]func(*conf.Pool)) {
	b.rules.Scheduler, b.rules.PoolSettings = conf.CapacityScheduler, []string{conf.JobQueue.Name}
	for name, change := range amend {
		pool := b.rules.OtherPools
		change(&pool)
		b.rules.Pools[name] = pool
	}
	b.assigner.Share(b.rules)
}

func (b *bench) waitsFor(number int, want string) {
	b.t.Helper()
	if got, _ := b.assigner.Explain(b.Jobs[rpc.JobID{Stamp: 1, Number: number}]); got != want {
		b.t.Fatalf("job %d waits for %q, want %q", number, got, want)
	}
}

// review lets time pass to a second, and kills what must give way then.
func (b *bench) review(second int) (killed []string) {
	b.at(second)
	for _, id := range b.assigner.Review(b.Now.Local(), func(rpc.AttemptID) Reading { return Reading{} }) {
		b.do(&state.Stop{AttemptStop: rpc.AttemptStop{ID: id}})
		killed = append(killed, nameOf(id))
	}
	return killed
}

func TestPoolsGetTheirMinimumFirstAndThenShareByWeight(t *testing.T) {
	b := newBench(t, 9, 0, "a1")
	b.share(map[string]func(*conf.Pool){
		"heavy":  func(p *conf.Pool) { p.Weight = 2 },
		"needy":  func(p *conf.Pool) { p.Least[0].Slots = 2 },
		"capped": func(p *conf.Pool) { p.Most[0].Slots = 1 },
	})
	for _, queue := range []string{"heavy", "needy", "capped"} {
		b.start(rpc.JobSpec{Maps: 9, Queue: queue})
	}
	b.gets("a1", "2m0 2m1 1m0 3m0 1m1 1m2 1m3 1m4 2m2")
	b.waitsFor(3, "8 map tasks: queue capped is at its limit of 1 slot")
}

func TestEvenPoolSharesAmongJobsByPriority(t *testing.T) {
	b := newBench(t, 6, 0, "a1")
	b.share(map[string]func(*conf.Pool){"default": func(p *conf.Pool) { p.Even = true }})
	b.start(rpc.JobSpec{Maps: 9})
	b.start(rpc.JobSpec{Maps: 9, Priority: 1})
	b.gets("a1", "2m0 1m0 2m1 2m2 1m1 2m3")
}

func TestUsersWhoCompeteSplitAQueue(t *testing.T) {
	b := newBench(t, 8, 0, "a1")
	b.share(map[string]func(*conf.Pool){"default": func(p *conf.Pool) {
		p.Least[0].Percent, p.UserPercent, p.UserFactor, p.IgnoresPriority = 50, 25, 0.75, true
	}})
	b.start(rpc.JobSpec{Maps: 9, Name: "ada"})
	b.start(rpc.JobSpec{Maps: 9, Name: "bob", Priority: rpc.VeryHigh})
	b.gets("a1", "1m0 1m1 2m0 2m1 1m2 2m2")
	b.waitsFor(1, "6 map tasks: user ada is at the limit of 3 slots in queue default")
}

func TestLimitsOnRunningJobsHoldThroughAFailover(t *testing.T) {
	b := newBench(t, 9, 0, "a1")
	b.rules.UserJobs["ada"] = 1
	b.share(map[string]func(*conf.Pool){"default": func(p *conf.Pool) { p.MaxJobs = 2 }})
	for _, user := range []string{"ada", "ada", "bob", "eve"} {
		b.submit(rpc.JobSpec{Name: user})
	}
	b.gets("a1", "1s0 3s0")
	b.do(&state.Prioritise{PriorityChange: rpc.PriorityChange{Job: b.LastID, Priority: rpc.VeryHigh}})
	b.assigner = NewAssigner(b.State, b.rules)
	b.gets("a1", "")
	b.waitsFor(4, "queue default is at its limit of 2 running jobs")

	b.end("3s0", rpc.AttemptSucceeded)
	b.gets("a1", "3c0")
	b.end("3c0", rpc.AttemptSucceeded)
	b.gets("a1", "4s0")
}

func TestPoolUnderHalfItsFairShareTakesTheYoungestAttempts(t *testing.T) {
	b := newBench(t, 2, 0, "a1")
	b.rules.FairShareTimeout = 10 * time.Second
	b.share(nil)
	b.start(rpc.JobSpec{Maps: 9, Queue: "hog"})
	b.gets("a1", "1m0 1m1")
	b.at(1)
	b.join("a2", 2, 0)
	b.gets("a2", "1m2 1m3")
	b.start(rpc.JobSpec{Maps: 9, Queue: "late"})
	for second, want := range []int{2: 0, 9: 0, 10: 2, 11: 0} {
		if second >= 2 && len(b.review(second)) != want {
			t.Fatalf("want %d attempts killed at second %d", want, second)
		}
	}
	b.gets("a2", "2m0 2m1")
}

func TestJobWaitsBrieflyForANearSlot(t *testing.T) {
	b := newBench(t, 1, 0, "a1", "a2", "b1")
	b.rules.LocalityWait = 5 * time.Second
	b.share(nil)
	b.start(splitsOn("a1", "a1", "a1"))
	b.gets("a1", "1m0")
	b.gets("b1", "")
	b.waitsFor(1, "2 map tasks: waiting briefly for a slot near the input")
	b.review(4)
	b.gets("a2", "")
	b.news()
	if b.review(5); !b.news() {
		t.Error("idle trackers would not hear that the wait is over")
	}
	b.gets("b1", "")
	b.gets("a2", "1m1")
	b.review(10)
	b.gets("b1", "1m2")
}

func TestJobDoesNotWaitForATrackerThatIsNotThere(t *testing.T) {
	b := newBench(t, 2, 0, "a1")
	b.rules.LocalityWait = time.Hour
	b.share(nil)
	b.start(splitsOn("a9", "z9"))
	b.gets("a1", "1m0 1m1")
}

func TestOneBusyNodeDoesNotKeepAJobFromAnIdleCluster(t *testing.T) {
	b := newBench(t, 1, 0, "a1", "a2")
	b.rules.LocalityWait = 2 * time.Second
	b.share(nil)
	b.start(splitsOn("a1", "a1", "a1", "a1"))
	for second, task := range []string{"1m0", "1m1"} {
		b.gets("a1", task)
		b.gets("a2", "")
		b.review(second + 1)
		b.end(task, rpc.AttemptSucceeded)
	}
	b.gets("a1", "1m2")
	b.gets("a2", "1m3")
}

func TestSlotsAreSavedUpForALargeTask(t *testing.T) {
	b := newBench(t, 2, 0, "a1", "a2")
	b.start(rpc.JobSpec{Maps: 9})
	b.gets("a1", "1m0 1m1")
	b.gets("a2", "1m2 1m3")
	b.start(rpc.JobSpec{Maps: 1, Priority: rpc.VeryHigh, Rules: [2]rpc.TaskRules{{Cores: 2}}})
	b.end("1m0", rpc.AttemptSucceeded)
	b.gets("a1", "")
	b.waitsFor(2, "1 map task: no tracker has room yet, so a1 is saving up slots")
	b.end("1m2", rpc.AttemptSucceeded)
	b.gets("a2", "1m4") // one tracker is enough for one task
	b.end("1m1", rpc.AttemptSucceeded)
	b.gets("a1", "2m0")
}

func TestReducesRampUpWithTheMaps(t *testing.T) {
	b := newBench(t, 8, 4, "a1")
	b.start(rpc.JobSpec{Maps: 8, Reduces: 9, SlowStart: 0.1})
	b.heartbeat("a1")
	b.waitsFor(1, "9 reduce tasks: slow start, until 10% of the maps are done")
	for _, step := range [][2]string{{"1m0", "1r0"}, {"1m1", "1r1"}} {
		b.end(step[0], rpc.AttemptSucceeded)
		b.gets("a1", step[1])
		b.gets("a1", "")
	}
	b.waitsFor(1, "7 reduce tasks: reduces ramp up as maps finish")
}

func TestReduceGivesWayToAMapThatMustRunAgain(t *testing.T) {
	b := newBench(t, 1, 0, "a1")
	b.start(rpc.JobSpec{Maps: 1, Reduces: 1, SlowStart: 1})
	b.gets("a1", "1m0")
	b.end("1m0", rpc.AttemptSucceeded)
	b.join("a2", 1, 1)
	b.start(rpc.JobSpec{Maps: 1}) // which holds the last map slot for good
	b.gets("a2", "2m0 1r0")
	b.do(&state.LoseTracker{Name: "a1"})
	for second, want := range []int{0, 0, 0, 0, 1} {
		if len(b.review(second+1)) != want {
			t.Fatalf("want %d attempts killed at second %d", want, second+1)
		}
	}
	b.gets("a2", "1m0")
	b.end("1m0", rpc.AttemptSucceeded)
	b.gets("a2", "1r0")
}

func TestRerunTakesAFarSlotBeforeAReduceGivesWay(t *testing.T) {
	b := newBench(t, 1, 0, "a1", "a2")
	b.rules.LocalityWait = 5 * time.Second
	b.share(nil)
	spec := splitsOn("a1 a2")
	spec.Reduces, spec.SlowStart = 1, 1
	b.start(spec)
	b.gets("a1", "1m0")
	b.end("1m0", rpc.AttemptSucceeded)
	b.start(rpc.JobSpec{Maps: 1})
	b.gets("a2", "2m0")
	b.join("b1", 1, 1)
	b.gets("b1", "1r0")
	b.do(&state.LoseTracker{Name: "a1"})
	b.review(1)
	b.gets("b1", "")
	b.review(3)
	b.gets("b1", "1m0")
}

func TestOnlySlotsThatAStarvedPoolCanUseAreTakenBack(t *testing.T) {
	b := newBench(t, 1, 0, "a1", "a2", "a3", "a4")
	b.share(map[string]func(*conf.Pool){"owed": func(p *conf.Pool) { p.Least[0].Slots, p.LeastTimeout = 1, 2*time.Second }})
	b.start(rpc.JobSpec{Maps: 1, Queue: "owed"})
	b.gets("a3", "1m0")
	b.end("1m0", rpc.AttemptFailed)
	b.start(rpc.JobSpec{Maps: 9, Queue: "hog"})
	b.assigner.Locating(rpc.JobID{Stamp: 1, Number: 1}, true)
	for i, host := range []string{"a1", "a2", "a3", "a4"} {
		b.gets(host, fmt.Sprint("2m", i))
	}
	b.assigner.Locating(rpc.JobID{Stamp: 1, Number: 1}, false)
	b.do(&state.Bench{Name: "a4", Standing: state.Standing{Unhealthy: "ERROR"}})
	b.review(1)
	b.review(2)
	b.gets("a2", "1m0") // and not a3, where it failed, or a4
}

func TestChangeOfPriorityDoesNotPutOffAStarvedPool(t *testing.T) {
	b := newBench(t, 2, 0, "a1")
	b.share(map[string]func(*conf.Pool){"owed": func(p *conf.Pool) { p.Least[0].Slots, p.LeastTimeout = 1, 10*time.Second }})
	b.start(rpc.JobSpec{Maps: 9, Queue: "hog"})
	hog := b.LastID
	b.gets("a1", "1m0 1m1")
	b.start(rpc.JobSpec{Maps: 1, Queue: "owed"})
	b.review(1)
	b.do(&state.Prioritise{PriorityChange: rpc.PriorityChange{Job: hog, Priority: rpc.VeryHigh}})
	b.review(10)
	b.gets("a1", "2m0")
}

func TestPreemptedMapTakesItsQueueWithIt(t *testing.T) {
	b := newBench(t, 2, 0, "a1")
	b.rules.FairShareTimeout = 10 * time.Second
	b.share(nil)
	b.start(splitsOn("", "", "", "a1", "a1"))
	b.gets("a1", "1m3 1m4")
	for index := range 2 {
		b.do(&state.Launch{Attempt: rpc.AttemptID{Task: b.LiveJobs()[0].TaskID(rpc.MapTask, index)}, Tracker: "a1", Queued: true})
	}
	b.start(rpc.JobSpec{Maps: 9, Queue: "late"})
	b.review(1)
	if killed := strings.Join(b.review(9), " "); killed != "1m1 1m0 1m4" {
		t.Errorf("killed %q", killed)
	}
	b.gets("a1", "2m0")
}

func TestJobThatPassedASlotUpStillGetsItsOwnHostsInTurn(t *testing.T) {
	b := newBench(t, 1, 0, "a1", "b1", "c1", "d1")
	b.rules.LocalityWait = time.Hour
	b.share(nil)
	b.start(splitsOn("a1", "b1"))
	b.start(splitsOn("b1", "c1"))
	b.gets("d1", "")
	b.gets("c1", "2m1")
	b.gets("b1", "1m1")
	b.gets("d1", "")
	b.do(&state.LoseTracker{Name: "a1"})
	b.gets("d1", "1m0")
}
