package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const localDirKey = "mapreduce.cluster.local.dir"

func onLinuxOnly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux's tools")
	}
}

func TestARestartedTrackerEndsItsOrphansAndSweepsEveryDisk(t *testing.T) {
	onLinuxOnly(t)
	c := newCluster(t, 1, 1)
	c.configure(localDirKey, "disk1, disk2")
	c.startAll()
	must(t, goBuild(".", c.path("job"), "./testdata/stray").Run())
	c.write("in", "word\n")
	job := c.howdah("jar", c.path("job"), "in", "out")
	c.eventually("it has escaped", func() bool { return slices.Contains(c.list("."), "in.escaped") })
	orphans := slices.Concat(c.processesIn(confDir+"/disk1"), c.processesIn(confDir+"/disk2"))

	c.crash("tasktracker-1")
	c.write(confDir+"/disk1/tasktracker-1/jobs/stale", "")
	c.write(confDir+"/disk2/tasktracker-1/jobs/stale", "")
	c.startAll()
	left, err := filepath.Glob(c.path(confDir, "disk?/tasktracker-1/jobs/stale"))
	must(t, err)
	wantEqual(t, "stale files", left)
	for _, orphan := range orphans {
		link, _, _ := strings.Cut(orphan, " ")
		if _, err := os.Readlink(link); err == nil {
			t.Errorf("an orphan lives: %s", orphan)
		}
	}
	wantAll(t, c.read(confDir+"/logs/tasktracker-1.log"), "that this tracker's last life left behind")
	job.succeeds()
}

func TestASuspendedTrackerDoesNotTimeItsTasksOut(t *testing.T) {
	const timeout = 6 * time.Second
	c := newCluster(t, 1, 1)
	c.configure("mapreduce.jobtracker.expire.trackers.interval", "60000")
	c.startAll()
	c.write("in", inAMap+"\n")
	job := c.howdah("jar", installed("testjob"), "-D", "test.gate="+c.path("gate"), "-D", "mapreduce.map.maxattempts=1",
		"-D", fmt.Sprint("mapreduce.task.timeout=", timeout.Milliseconds()), "in", "out")
	c.eventually("the map runs", func() bool { return slices.Contains(c.list("."), "gate.reached") })
	tracker := c.pid("tasktracker-1")
	must(t, syscall.Kill(tracker, syscall.SIGSTOP))
	time.Sleep(timeout) // the passing of this time is what is tested
	must(t, syscall.Kill(tracker, syscall.SIGCONT))
	time.Sleep(timeout / 20)
	c.write("gate", "")
	job.succeeds()
}

func TestAnEmbeddedTaskIsHeldToItsLimits(t *testing.T) {
	s := newShell(t)
	s.write("in", "a line\n")
	hang := func(limit, output string) *command {
		return s.howdah("streaming", "-D", "mapreduce.map.maxattempts=1", "-D", limit, "-input", "in", "-output", output, "-mapper", "sleep 1000")
	}
	slow, large := hang("mapreduce.task.timeout=3000", "slow"), hang("mapreduce.map.memory.mb=1", "large")
	slow.fails("no progress for 3s", "raise mapreduce.task.timeout")
	large.fails("over the limit of 1 MiB; raise mapreduce.map.memory.mb")
}

func TestAnUnhealthyTrackerGetsNoTask(t *testing.T) {
	c := newCluster(t, 1, 2)
	const key = "mapreduce.tasktracker.healthchecker.script.path"
	c.configure(key, "health.sh")
	c.howdah("tasktracker", "tasktracker-1").refuses("health.sh", key)

	c.write(confDir+"/health.sh", `#!/bin/sh
		[ "$(ps -ww -o args= -p $PPID | grep -c tasktracker-1)" = 0 ] || echo ERROR too hot`)
	c.startAll()
	c.eventually("the script has run", func() bool { return strings.Contains(c.read(confDir+"/logs/tasktracker-1.log"), "ERROR too hot") })
	job := c.holdJob()
	wantEqual(t, "the unhealthy tracker's jobs", c.list(confDir+"/local/tasktracker-1/jobs"))
	job.finish()
}

// withSmallDisk runs howdah where the directory "small" has a few megabytes.
func (s *shell) withSmallDisk(args ...string) *command {
	s.t.Helper()
	must(s.t, os.MkdirAll(s.path("small"), 0o700))
	mounted := []string{"-Urm", "sh", "-c", `mount -t tmpfs -o size=2m small "$0" && exec "$@"`, s.path("small")}
	probe := exec.Command("unshare", append(mounted, "true")...)
	if err := probe.Run(); err != nil {
		s.t.Skipf("cannot mount a small disk: %v", err)
	}
	return s.start(probe.Path, slices.Concat(mounted, []string{installed("howdah")}, args)...)
}

func TestATaskThatFillsADiskMovesToAnotherOrNamesTheKey(t *testing.T) {
	s := newShell(t)
	line := strings.Repeat("x", 3<<20) + "\n"
	s.write("in/a", line)
	s.write("in/b", line)
	sortOn := func(dirs, out string) *command {
		// With one slot, no map finds the disk full of another's output.
		return s.withSmallDisk("jar", "examples", "sort", "-D", localDirKey+"="+dirs, "-D", "mapreduce.tasktracker.map.tasks.maximum=1",
			"-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.reduces=1", "-D", "mapreduce.job.maps=2", "in", out)
	}
	moved := sortOn("large,small", "out")
	moved.succeeds()
	wantAll(t, moved.stderr.String(), "Killed map tasks=")
	wantEqual(t, "the output's size", []int{len(s.parts("out")[0])}, 2*len(line))
	wantEqual(t, "scratch files", s.list("large"))

	sortOn("small", "never").fails("ran out of scratch space", localDirKey)
	s.wantAbsent("never")
}
