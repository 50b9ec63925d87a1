//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/test/rig"
)

const (
	soakSamples = 10
	soakAtOnce  = 6
	// fullSoak is how many jobs the default limits are meant to be tried with. A
	// shorter run shrinks the limits in proportion, so that it too goes round them.
	fullSoak   = 20_000
	leastLimit = 100
)

// measureSoak runs small jobs with one JobTracker down, and samples the other two,
// which are never restarted. The one that was down must then catch up.
func measureSoak(jobs int) {
	scaled := func(limit int) int { return max(limit*min(jobs, fullSoak)/fullSoak, leastLimit) }
	retained, entries := scaled(conf.RetainedJobs.Get(new(conf.Config))), scaled(conf.SnapshotEntries.Get(new(conf.Config)))
	c := startCluster(2, conf.RetainedJobs.Name, fmt.Sprint(retained), conf.SnapshotEntries.Name, fmt.Sprint(entries))
	defer c.shutDown()
	absent := c.followersOf(c.awaitHealth())[0]
	bringBack := absent.kill()
	present := c.followersOf(absent)
	ip("", "netns add copies")
	ip("copies", "link set lo up", "address add "+present[0].host.IP+" dev lo", "address add "+present[1].host.IP+" dev lo")

	fmt.Printf("The history keeps %d jobs, and %d log entries come between snapshots. %s is down.\n", retained, entries, absent.name)
	fmt.Printf("%7s %8s", "jobs", "jobs/s")
	for _, d := range present {
		fmt.Printf(" | %s: %6s %4s %7s", d.name, "RSS MB", "fds", "disk MB")
	}
	fmt.Printf(" | %s\n", "restart s")
	for sample, done := 1, 0; sample <= soakSamples; sample++ {
		batch, began := jobs*sample/soakSamples-done, time.Now()
		inParallel(soakAtOnce, batch, func(i int) { runSmallJob(c, fmt.Sprint("job-", i)) })
		done += batch
		fmt.Printf("%7d %8.1f", done, float64(batch)/time.Since(began).Seconds())
		for _, d := range present {
			fmt.Printf(" | %*s  %6.1f %4d %7.1f", len(d.name), "", residentMB(d.pid()), len(glob(fmt.Sprint("/proc/", d.pid()), "fd", "*")), diskMB(c.stateDir(d)))
		}
		fmt.Printf(" | %9.2f\n", timeRestart(c, present).Seconds())
	}
	checkCatchUp(c, absent, bringBack, min(jobs+1, retained))
}

func runSmallJob(c *cluster, log string) {
	client := c.howdah(log, "jar", "examples", "sleep", "-m", "1", "-r", "1")
	client.mustSucceed()
	must(os.Remove(client.log))
}

func (c *cluster) stateDir(d *daemon) string { return filepath.Join(c.confDir, "state", d.name) }

func residentMB(pid int) float64 {
	var size, pages int
	get(fmt.Sscan(string(get(os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)))), &size, &pages))
	return float64(pages*os.Getpagesize()) / 1e6
}

func diskMB(dir string) (total float64) {
	for _, path := range filesIn(dir) {
		var info syscall.Stat_t
		if syscall.Stat(path, &info) == nil { // a snapshot may have been replaced
			total += float64(info.Blocks) * 512 / 1e6 // not its size: bbolt's files are sparse
		}
	}
	return total
}

// timeRestart starts copies of the JobTrackers, as a crash would have left them,
// in a namespace apart. It returns how long they take to have a leader that answers.
func timeRestart(c *cluster, originals []*daemon) time.Duration {
	dir := inWorkDir("copy")
	must(os.MkdirAll(filepath.Join(dir, "state"), 0o700))
	for _, name := range []string{"mapred-site.xml", "workers", "keys"} {
		must(os.Symlink(filepath.Join(c.confDir, name), filepath.Join(dir, name)))
	}
	thaw := each(originals, (*daemon).freeze)
	for _, d := range originals {
		must(rig.Execute("", "cp", "-a", c.stateDir(d), filepath.Join(dir, "state")))
	}
	thaw()

	began := time.Now()
	var copies []*process
	for _, d := range originals {
		copies = append(copies, startHowdah("copies", dir, "copy-of-"+d.name, "jobtracker", d.name))
	}
	eventually(func() error {
		if !startHowdah("copies", dir, "copies-leader", "admin", "leader").succeeded() {
			return errors.New("the copies of the JobTrackers have no leader")
		}
		return nil
	})
	took := time.Since(began)
	for _, p := range copies {
		p.end(syscall.SIGKILL)
		p.succeeded()
	}
	must(os.RemoveAll(dir))
	return took
}

// checkCatchUp leaves a late JobTracker as the only one that can be elected, and
// compares its history with the leader's.
func checkCatchUp(c *cluster, late *daemon, bringBack func(), wantJobs int) {
	began := time.Now()
	bringBack()
	leader := c.awaitHealth()
	if leader == late {
		fail("%s leads before it can have caught up", late.name)
	}
	third := c.followersOf(leader)[0]
	if third == late {
		third = c.followersOf(leader)[1]
	}
	restartThird := third.kill()
	runSmallJob(c, "last-job") // which now needs the late one's log
	fmt.Printf("%s caught up, and had logged a new job, in %.2f s.\n", late.name, time.Since(began).Seconds())

	want := history(c)
	if c.status().Leader != late.name {
		leader.kill()
		restartThird()
	}
	if now := c.status().Leader; now != late.name {
		fail("%s leads, though its log is shorter than that of %s", now, late.name)
	}
	if got := history(c); len(got) != wantJobs || !reflect.DeepEqual(got, want) {
		fail("%s has a history of %d jobs, which is not the leader's of %d; want %d", late.name, len(got), len(want), wantJobs)
	}
	fmt.Printf("As the leader, it shows the same %d jobs.\n", len(want))
}

func history(c *cluster) (reports []rpc.JobReport) {
	for _, job := range ask(c, rpc.ListJobs, rpc.JobFilter{All: true}) {
		reports = append(reports, ask(c, rpc.GetJob, rpc.JobQuery{ID: job.ID}))
	}
	return reports
}
