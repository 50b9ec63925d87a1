//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// pools is how many queues or pools the jobs are dealt into.
	pools = 10
	// submitPause is short, so that all the jobs are there before the first has ended.
	submitPause = time.Millisecond
	// restTime lets the cluster's memory settle before the jobs, and its delays show after them.
	restTime = 3 * time.Second
)

// A trial is one cluster, and the jobs that it runs.
type trial struct {
	trackers, jobs int
	maps           int // in all
	rate           int
	scheduler      string
	settings       []string
	killLeader     bool
}

func (t trial) mapTime() time.Duration {
	return time.Duration(t.trackers*mapSlots) * time.Second / time.Duration(t.rate)
}

func (t trial) mapsPerJob() int { return max(t.maps/t.jobs, 1) }

// run prints its findings, and returns the leader's CPU time for an assignment.
func (t trial) run() time.Duration {
	t.maps = t.jobs * t.mapsPerJob()
	fmt.Printf("%d trackers of %d map slots; %d maps of about %v in %d jobs, under %s\n",
		t.trackers, mapSlots, t.maps, t.mapTime().Round(time.Millisecond), t.jobs, t.scheduler)
	specs := t.specs()
	c := startCluster(append(t.sharing(), t.settings...)...)
	defer c.stop()
	w := newWatch(c)
	// With the leader first on their lists, the trackers have no connection to its successor.
	leader := c.leader()
	members := slices.Concat(c.members[leader:], c.members[:leader])
	for first := 0; first < t.trackers; first += fleetSize {
		f := startFleet(commission{inWorkDir("keys"), members, first, min(first+fleetSize, t.trackers), t.mapTime()})
		defer f.kill()
		w.fleets = append(w.fleets, f)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go w.probe.run(ctx, c.dial(probeName))
	began := time.Now()
	w.until("the trackers to join", func() bool { return w.inTouch == t.trackers })
	fmt.Printf("  They joined in %.1f s, for %v of CPU each.\n", time.Since(began).Seconds(), w.samples[w.mark()].allCPU()/time.Duration(t.trackers))
	w.during(func() { time.Sleep(restTime) })

	r := result{trial: t, watch: w, leader: c.leader(), terms: c.logged(termBegins), began: w.mark()}
	w.during(func() {
		var submitting sync.WaitGroup
		for i := range specs {
			submitting.Go(func() {
				specs[i].ID = ask(c, rpc.NewJobID, rpc.Empty{})
				ask(c, rpc.SubmitJob, specs[i])
			})
			time.Sleep(submitPause)
		}
		submitting.Wait()
	})
	r.submitted = w.mark()
	var following sync.WaitGroup
	following.Go(func() {
		for _, spec := range specs {
			r.reports = append(r.reports, follow(c, spec.ID))
		}
	})
	if t.killLeader {
		w.until("half of the maps to start", func() bool { return w.launched >= t.maps/2 })
		victim := c.processes[c.leader()]
		term, killed := w.term, time.Now()
		victim.kill()
		w.until("the trackers to find a new leader", func() bool { return w.term > term && w.inTouch == t.trackers })
		fmt.Printf("  Every tracker had heard from a new leader %.1f s after the kill.\n", time.Since(killed).Seconds())
	}
	w.until("the maps to end", func() bool { return len(w.acknowledged) >= t.maps })
	w.during(following.Wait)
	r.ended = w.mark()
	w.during(func() { time.Sleep(restTime) })
	return r.judge()
}

// follow waits for a job as its client would.
func follow(c *cluster, id rpc.JobID) (report rpc.JobReport) {
	for !report.Status.State.Finished() {
		report = ask(c, rpc.GetJob, rpc.JobQuery{ID: id, SeenFailures: 1 << 30, Park: true})
	}
	return report
}

func poolName(i int) string { return fmt.Sprint("team", i%pools) }

func (t trial) sharing() []string {
	settings := []string{conf.Scheduler.Name, t.scheduler}
	var names []string
	for i := range pools {
		names = append(names, poolName(i))
	}
	switch t.scheduler {
	case conf.CapacityScheduler:
		for _, name := range names {
			prefix := "mapred.capacity-scheduler.queue." + name
			settings = append(settings, prefix+".capacity", fmt.Sprint(100/pools), prefix+".user-limit-factor", fmt.Sprint(pools))
		}
	case conf.FairScheduler:
		settings = append(settings, conf.PoolProperty.Name, conf.JobQueue.Name)
	}
	return append(settings, conf.QueueNames.Name, strings.Join(names, ","))
}

// specs places each split as HDFS would: on one host, and on two of another rack.
func (t trial) specs() (specs []rpc.JobSpec) {
	hosts := make([]rpc.Location, t.trackers)
	for i := range hosts {
		hosts[i] = locationOf(i)
	}
	random := rand.New(rand.NewPCG(1, 1))
	rules := rpc.TaskRules{MaxAttempts: 4, Speculative: true, MemoryMB: -1}
	for i := range t.jobs {
		spec := rpc.JobSpec{
			Name: "load", Queue: poolName(i), Maps: t.mapsPerJob(), Rules: [2]rpc.TaskRules{rules, rules}, MaxTrackerFailures: 3,
			Files: rpc.JobFiles{Builtin: "examples", Plan: rpc.StagedFile{Path: "/staging/plan", SHA256: strings.Repeat("0", 64)}},
		}
		for range spec.Maps {
			second := random.IntN(len(hosts))
			third := min(second-second%hostsPerRack+random.IntN(hostsPerRack), len(hosts)-1)
			spec.Locations.Add(hosts[random.IntN(len(hosts))], hosts[second], hosts[third])
		}
		specs = append(specs, spec)
	}
	return specs
}
