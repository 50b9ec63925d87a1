package cluster

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestStartRestartsOnlyTheDead(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	survivors := []int{c.pid("jobtracker-1"), c.pid("jobtracker-3"), c.pid("tasktracker-2")}
	c.crash("jobtracker-2", "tasktracker-1")
	c.start("howdah-daemon.sh", "status", "jobtracker-2").exits(3)

	wantAll(t, c.startAll(), "jobtracker-1 is already running", "jobtracker-2 started", "tasktracker-1 started")
	wantEqual(t, "pids", []int{c.pid("jobtracker-1"), c.pid("jobtracker-3"), c.pid("tasktracker-2")}, survivors...)
	c.start("howdah-daemon.sh", "status", "jobtracker-2").succeeds()

	report := c.stopAll()
	if strings.LastIndex(report, "tasktracker") > strings.Index(report, "jobtracker") {
		t.Errorf("a JobTracker stopped before a TaskTracker:\n%s", report)
	}
	wantEqual(t, "pid files", c.list(confDir+"/run"))
	wantAll(t, c.stopAll(), "jobtracker-1 is not running")
}

func TestPidFilesAreNotTrusted(t *testing.T) {
	c := newCluster(t, 1, 3)
	bystander, zombie := exec.Command("sleep", "600"), exec.Command("true")
	must(t, bystander.Start())
	must(t, zombie.Start())
	defer zombie.Wait() //nolint:errcheck // it is left unreaped until now on purpose
	plant := func() {
		c.write(pidFile("jobtracker-1"), fmt.Sprintln(bystander.Process.Pid))
		c.write(pidFile("tasktracker-1"), fmt.Sprintln(zombie.Process.Pid))
		c.write(pidFile("tasktracker-2"), "not a pid\n")
		c.write(pidFile("tasktracker-3"), "")
	}

	plant()
	if report := c.stopAll(); strings.Count(report, "is not running") != len(c.daemons) {
		t.Errorf("stop-mapred.sh said:\n%s", report)
	}
	plant()
	if report := c.startAll(); strings.Count(report, "started") != len(c.daemons) {
		t.Errorf("start-mapred.sh said:\n%s", report)
	}
	must(t, bystander.Process.Signal(syscall.SIGUSR1))
	if err := bystander.Wait(); bystander.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGUSR1 {
		t.Errorf("the bystander was signalled before the test ended it: %v", err)
	}
}

func TestFailedStartStopsOnlyWhatItStarted(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.start("howdah-daemon.sh", "start", "jobtracker-1").succeeds()
	c.takePort("tasktracker-2")
	c.start("start-mapred.sh").refuses("tasktracker-2", c.address("tasktracker-2"), "already in use")
	wantEqual(t, "pid files", c.list(confDir+"/run"), "jobtracker-1.pid")
	wantAll(t, c.start("howdah-daemon.sh", "stop", "jobtracker-1").succeeds(), "jobtracker-1 stopped")
	c.wantNoProcess()
}

func TestFailedStartSaysWhyADaemonDied(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.start("howdah-daemon.sh", "start", "jobtracker-1").succeeds()
	c.howdah("admin", "wait", "jobtracker-1").succeeds()
	c.howdah("admin", "revoke", "tasktracker", "tasktracker-1").succeeds()
	c.stopAll()
	c.with("HOWDAH_START_TIMEOUT=3600").start("start-mapred.sh").refuses("tasktracker-1", "has been revoked")
	c.wantNoProcess()
}

func TestStopOutlastsTheConfiguration(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.startAll()
	c.write(confDir+"/core-site.xml", "<configuration>")
	c.start("howdah-daemon.sh", "stop", "tasktracker-1").succeeds()
	c.start("stop-mapred.sh").fails("core-site.xml")
	c.wantNoProcess()
	wantEqual(t, "pid files", c.list(confDir+"/run"))
}

func TestSuspendedDaemonIsStopped(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.start("howdah-daemon.sh", "start", "jobtracker-1").succeeds()
	must(t, syscall.Kill(c.pid("jobtracker-1"), syscall.SIGSTOP))
	wantAll(t, c.stopAll(), "jobtracker-1 stopped")
}

func TestDaemonsLeaveTheirCallerBehind(t *testing.T) {
	c := newCluster(t, 1, 1)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	// Through a symlink, and with Hadoop's variable holding a relative path.
	must(t, os.Symlink(installed("start-mapred.sh"), c.path("up")))
	start := exec.Command(c.path("up"))
	start.Dir, start.Env = c.dir, append(os.Environ(), "HADOOP_CONF_DIR="+confDir)
	start.Stdout, start.Stderr, start.ExtraFiles = writer, writer, []*os.File{writer, writer, writer}
	start.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, start.Run())
	writer.Close()

	must(t, reader.SetReadDeadline(time.Now().Add(patience)))
	if _, err := io.ReadAll(reader); err != nil {
		t.Errorf("a daemon holds its caller's pipe: %v", err)
	}
	for _, name := range c.daemons {
		if group, err := syscall.Getpgid(c.pid(name)); err != nil || group == start.Process.Pid {
			t.Errorf("%s is in process group %d (%v), where its caller's terminal can signal it", name, group, err)
		}
	}
}

// mockSSH records its options and host, and runs the command as sshd would: in
// another directory, with another shell, and without the caller's environment.
const mockSSH = `#!/usr/bin/env bash
echo "${*:1:$#-1}" >>"$0.log"
cd / && exec env -i PATH="$PATH" GORACE="$GORACE" sh -c "${!#}"
`

func TestOtherHostsAreReachedOverSSH(t *testing.T) {
	c := newCluster(t, 1, 2)
	far := strings.Replace(c.address("tasktracker-2"), "127.0.0.1", "127.0.0.2", 1)
	listener, err := net.Listen("tcp", far)
	if err != nil {
		t.Skipf("this machine has no second loopback address: %v", err)
	}
	listener.Close()
	c.write(confDir+"/workers", c.address("tasktracker-1")+"\n"+far+"\n")
	c.write("mock/ssh", mockSSH)
	c.shell = c.with("PATH="+c.path("mock")+string(filepath.ListSeparator)+os.Getenv("PATH"), "HOWDAH_SSH_OPTS=-p 2222")

	wantAll(t, c.startAll(), "tasktracker-2 started")
	wantAll(t, c.howdah("admin", "status").succeeds(), far)
	c.start("howdah-daemon.sh", "status", "tasktracker-2").succeeds()
	wantAll(t, c.stopAll(), "tasktracker-2 stopped")
	if got, want := c.read("mock/ssh.log"), strings.Repeat("-p 2222 127.0.0.2\n", 3); got != want {
		t.Errorf("ssh was run as:\n%swant:\n%s", got, want)
	}

	c.write("mock/ssh", "#!/bin/sh\necho 'ssh: no route to host' >&2; exit 255\n")
	c.start("start-mapred.sh").fails("no route to host")
	c.wantNoProcess()
}

func TestScriptsRefuseBadUsage(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.start("howdah-daemon.sh", "restart", "jobtracker-1").refuses("usage")
	c.start("howdah-daemon.sh", "stop", "../jobtracker-1").refuses("usage")
	c.start("howdah-daemon.sh", "start", "jobtracker-2").refuses("no daemon is called jobtracker-2")
	c.with("HOWDAH_CONF_DIR=").start("start-mapred.sh").refuses("set HOWDAH_CONF_DIR")
	c.with("HOWDAH_CONF_DIR=missing").start("stop-mapred.sh").refuses("missing")
}

func TestDaemonsInTheForeground(t *testing.T) {
	c := newCluster(t, 1, 1)
	jobTracker, taskTracker := c.howdah("jobtracker"), c.howdah("tasktracker")
	c.howdah("admin", "wait").succeeds()
	must(t, taskTracker.cmd.Process.Signal(os.Interrupt))
	taskTracker.succeeds()
	wantAll(t, c.howdah("admin", "status", "--json").succeeds(), `"tasktrackers": []`)
	must(t, jobTracker.cmd.Process.Signal(syscall.SIGTERM))
	jobTracker.succeeds()
}
