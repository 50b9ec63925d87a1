//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/test/rig"
)

const (
	jobsAtOnce      = 3
	disksPerTracker = 2
	// These are short, so that a fault need not last long to outlast them.
	trackerExpiry = 2 * time.Second
	taskTimeout   = 3 * time.Second
)

// A faultRun is a cluster under a schedule of faults.
type faultRun struct {
	*cluster
	ledger ledger
	// boss is the leader that answered a moment ago, if one did.
	boss atomic.Pointer[daemon]
}

func runFaults(seed uint64, jobs int) {
	r := startFaultRun()
	defer r.shutDown()
	began, plans, trials := time.Now(), planJobs(seed, jobs), make([]*trial, jobs)
	inParallel(jobsAtOnce, jobs, func(i int) {
		t := newTrial(r, i+1, plans[i])
		t.perform()
		trials[i] = t
		var strikes []string
		for _, s := range t.strikes {
			if slices.Contains(t.missed, s) {
				strikes = append(strikes, s.String()+" (missed)")
			} else {
				strikes = append(strikes, s.String())
			}
		}
		fmt.Printf("%s %-9v %4.1fs  %v: %s\n", t.name, t.report.Status.State, time.Since(t.started).Seconds(), t.workload, strings.Join(strikes, "; "))
	})

	r.awaitHealth()
	r.ledger.print(jobs * faultsPerJob)
	eventually(r.checkIdle)
	outcomes := map[rpc.JobState]int{}
	for _, t := range trials {
		// Again, since an attempt that was stalled has had time to wake.
		t.check(t.checkOutcome())
		t.check(t.checkRemains())
		if outcomes[t.report.Status.State]++; t.report.Status.State == rpc.JobFailed {
			fmt.Printf("%s failed: %s\n", t.name, t.report.Status.Failure)
		}
	}
	fmt.Printf("Seed %d: %d jobs in %v. Exact output: %d. Killed by Ctrl-C: %d. Failed for lack of space: %d.\n",
		seed, jobs, time.Since(began).Round(time.Second), outcomes[rpc.JobSucceeded], outcomes[rpc.JobKilled], outcomes[rpc.JobFailed])
	eventually(checkScratch)
	if 2*len(r.ledger.entries) < jobs*faultsPerJob {
		fail("most faults missed their phase, so this run shows little")
	}
}

func startFaultRun() *faultRun {
	var scratch []string
	for i := range disksPerTracker {
		scratch = append(scratch, inWorkDir("disks", "scratch", fmt.Sprint(i)))
	}
	r := &faultRun{cluster: newCluster(4,
		conf.TrackerExpiry.Name, fmt.Sprint(trackerExpiry.Milliseconds()),
		conf.SnapshotEntries.Name, "64", // so that restarts meet snapshots, and followers need them
		conf.MapSlots.Name, "2", conf.ReduceSlots.Name, "1",
		conf.LocalDir.Name, strings.Join(scratch, ","),
		conf.StateDir.Name, inWorkDir("disks", "state"),
		conf.StagingDir.Name, string(mountDisk(inWorkDir("disks", "staging"))),
	)}
	r.ledger.log = get(os.Create(inWorkDir("logs", "faults.log")))
	for _, d := range r.jobTrackers {
		d.disks = []disk{mountDisk(inWorkDir("disks", "state", d.name))}
	}
	for _, d := range r.taskTrackers {
		for _, dir := range scratch {
			d.disks = append(d.disks, mountDisk(dir+"/"+d.name))
		}
	}
	r.start(r.ledger.excuses)
	go r.followLeader()
	return r
}

// followLeader never returns. A fault cannot wait to be told who leads.
func (r *faultRun) followLeader() {
	for ; ; time.Sleep(50 * time.Millisecond) {
		doubt := time.AfterFunc(200*time.Millisecond, func() { r.boss.Store(nil) })
		status, err := rpc.GetCluster.Call(context.Background(), r.leader, rpc.Empty{})
		if doubt.Stop(); err == nil {
			r.boss.Store(r.daemon(status.Leader))
		} else {
			r.boss.Store(nil)
		}
	}
}

// inject completes the scene, and returns nil if that does not suit the fault.
func (r *faultRun) inject(next strike, s scene) (heal func()) {
	s.cluster, s.worker, s.boss = r.cluster, r.daemon(s.child.tracker), r.boss.Load()
	where := fmt.Sprintf("%s, at %v on %s", s.trial.name, s.child.attempt, s.child.tracker)
	if s.boss != nil {
		where += " under " + s.boss.name
	}
	return r.ledger.record(next, where, func() func() { return next.inject(s) })
}

// checkIdle is for when every job has finished and every fault is healed.
func (r *faultRun) checkIdle() error {
	ours := []int{1, os.Getpid()}
	for _, d := range r.daemons() {
		ours = append(ours, d.pid())
	}
	for _, p := range rig.ProcessesIn("/") {
		if !slices.Contains(ours, p.PID) {
			return fmt.Errorf("process %d is left, in %s", p.PID, p.WorkDir)
		}
	}
	if status := r.status(); status.LiveJobs > 0 || slices.ContainsFunc(status.TaskTrackers, func(t rpc.TaskTrackerStatus) bool {
		return t.RunningMaps+t.RunningReduces > 0
	}) {
		return fmt.Errorf("the cluster is not idle: %+v", status)
	}
	return nil
}

func checkScratch() error {
	scratch := inWorkDir("disks", "scratch")
	if left := slices.Concat(filesIn(scratch), glob(scratch, "*", "*", "jobs", "*"), glob(inWorkDir("disks", "staging"), "[^.]*")); len(left) > 0 {
		return fmt.Errorf("scratch or staged files are left: %v", left)
	}
	return nil
}
