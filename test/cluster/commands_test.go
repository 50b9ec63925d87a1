package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// ask runs a form of `howdah job` that must succeed, and say nothing on stderr.
func (c *cluster) ask(args ...string) string {
	c.t.Helper()
	command := c.howdah(append([]string{"job"}, args...)...)
	answer := command.succeeds()
	if command.stderr.Len() > 0 {
		c.t.Errorf("want nothing on stderr from %v", command)
	}
	return answer
}

func TestSteeringAndInspectingAJob(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.configure("mapreduce.no.such.key", "1", "mapred.child.java.opts", "-Xmx1g")
	c.startAll()
	job := c.holdJob("-D", "db.password=hunter2", "-D", "mine=<a&b>", "-D", "mapreduce.job.reduce.slowstart.completedmaps=1")
	attempts := func(kind, state string) []string {
		return strings.Fields(c.ask("-list-attempt-ids", job.id, kind, state))
	}
	prefix := strings.Replace(job.id, "job", "attempt", 1)
	wantEqual(t, "pending", attempts("REDUCE", "pending"), prefix+"_r_000000_0", prefix+"_r_000001_0")
	c.eventually("only the held map runs", func() bool { return len(attempts("MAP", "completed")) == textFiles })
	held := strings.TrimSuffix(attempts("MAP", "running")[0], "0")

	wantAll(t, c.ask("-kill-task", held+"0"), "Killed task "+held+"0\n")
	c.eventually("the map runs again", func() bool { return slices.Contains(attempts("map", "running"), held+"1") })
	wantAll(t, c.ask("-fail-task", held+"1"), "Killed task "+held+"1 by failing it\n")
	wantAll(t, c.howdah("job", "-kill-task", held+"9").exits(255), "Could not kill task "+held+"9\n")
	wantAll(t, c.ask("-set-priority", job.id, "LOW"), "Changed job priority.\n")
	wantAll(t, c.howdah("queue", "-info", "default", "-showJobs").succeeds(), "Queue Name : default \n", "Total jobs:1\n", job.id, " LOW\t")
	job.finish()

	wantEqual(t, "killed", attempts("MAP", "killed"), held+"0")
	wantEqual(t, "failed", attempts("MAP", "failed"), held+"1")
	wantEqual(t, "counter", []string{c.ask("-counter", job.id, "org.apache.hadoop.mapreduce.TaskCounter", "MAP_INPUT_RECORDS")}, "6001\n")
	wantAll(t, c.ask("-events", job.id, "3", "2"), "(from 3) are: 2\n", "KILLED "+held+"0 ", "FAILED "+held+"1 ")
	wantAll(t, c.ask("-history", job.id), "Status: SUCCEEDED\n", "\nMap\t6\t4\t1\t1\t", held+"1\tFAILED\t")
	wantAll(t, c.ask("-history", "all", job.id), held+"2\tSUCCEEDED\t")
	c.ask("-config", job.id, "job.xml")
	wantAll(t, c.read("job.xml"), "<value>&lt;a&amp;b&gt;</value>", "<name>db.password</name>\n    <value>&lt;redacted&gt;")
	c.ask("-conf", "job.xml", "-list")

	// Longer than a page.
	log := strings.Repeat("ééé\tx\n", 150_000)
	c.write(confDir+"/logs/userlogs/"+job.id+"/"+held+"2/stderr", log+"\x1b[2J")
	if got := c.ask("-logs", job.id, held+"2"); !strings.Contains(got, "LogType:stderr\n"+log+"\x1b[2J\nEnd of LogType:stderr\n") {
		t.Errorf("the log is %.200q ... %q", got, got[max(len(got)-200, 0):])
	}
	wantAll(t, c.ask("-logs", job.id), "Attempt: "+held+"0 on tasktracker-1, KILLED\n", "Attempts that succeeded and have nothing to show: ")

	wantEqual(t, "active", []string{c.ask("-list-active-trackers")}, "tracker_"+c.address("tasktracker-1")+"\n")
	wantEqual(t, "blacklisted", []string{c.ask("-list-blacklisted-trackers")}, "")
	wantAll(t, c.howdah("queue", "-list").succeeds(), "Queue State : running \nScheduling Info : ")
	wantAll(t, c.howdah("queue", "-showacls").succeeds(), "\ndefault  ADMINISTER_QUEUE,SUBMIT_APPLICATIONS\n")
	wantAll(t, c.howdah("queue", "-info", "other").exits(255), `Queue "other" does not exist.`)
	c.howdah("job", "-set-priority", job.id, "HIGH").exits(255)
	wantAll(t, c.howdah("job", "-wait", "job_202001010000_0009").exits(255), "Could not find job job_202001010000_0009\n")

	c.crash("tasktracker-1")
	c.howdah("job", "-logs", job.id).fails("tasktracker-1 is gone or silent, and no other")
}

// inTerminal starts howdah as a terminal's foreground job, and returns once it is
// following a job. Its stderr goes to a pipe, which the test then closes.
func (c *cluster) inTerminal(args ...string) (id string, signal func(syscall.Signal) (exitCode int)) {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), installed("howdah"), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.dir, append(os.Environ(), c.env...), &syscall.SysProcAttr{Setpgid: true}
	stderr, err := cmd.StderrPipe()
	must(c.t, err)
	must(c.t, cmd.Start())
	for !jobID.MatchString(id) {
		_, err := fmt.Fscan(stderr, &id)
		must(c.t, err)
	}
	must(c.t, stderr.Close())
	return jobID.FindString(id), func(signal syscall.Signal) int {
		must(c.t, syscall.Kill(-cmd.Process.Pid, signal))
		_ = cmd.Wait() // ProcessState tells the rest
		return cmd.ProcessState.ExitCode()
	}
}

func TestOnlyCtrlCOnJarKillsAJob(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.startAll()
	sleep := []string{"jar", "examples", "sleep", "-m", "1", "-r", "0", "-mt", "600000"}
	id, signal := c.inTerminal(sleep...)
	wantEqual(t, "exit code", []int{signal(syscall.SIGINT)}, 130)
	wantAll(t, c.ask("-status", id), "Job state: KILLED\n")
	c.howdah("job", "-wait", id).fails("Job " + id + " failed with state KILLED due to: ")

	id, signal = c.inTerminal(sleep...)
	signal(syscall.SIGHUP)
	_, signal = c.inTerminal("job", "-wait", id)
	wantEqual(t, "exit code", []int{signal(syscall.SIGINT)}, 130)
	wantAll(t, c.ask("-status", id), "reason for failure: \n")
}

func TestAJobOutlivesItsClientWithTheFilesThatItBrought(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.startAll()
	c.write("side/table.txt", "as submitted")
	c.start("/bin/sh", "-c", "tar czf side.tgz side").succeeds()
	job := c.holdJob("-files", "side/table.txt#table,side", "-archives", "side.tgz#unpacked")
	must(t, job.cmd.Process.Kill())
	_ = job.cmd.Wait() // it was killed
	c.write("side/table.txt", "edited")
	for _, name := range []string{"table", "side/table.txt", "unpacked/side/table.txt"} {
		if got, err := os.ReadFile(c.read("gate.reached") + "/" + name); string(got) != "as submitted" {
			t.Errorf("the task's %s holds %q, %v", name, got, err)
		}
	}

	job.command = c.howdah("job", "-wait", job.id)
	job.finish()
	wantAll(t, job.stderr.String(), "Running job: "+job.id+"\n", " map 100% reduce 100%\n", "\t\tMap input records=6001\n", "Output directory: "+c.path("out"))
	c.howdah("jar", "examples", "sleep", "-m", "1", "-r", "0", "-mt", "0").succeeds()
	c.eventually("nothing is staged", func() bool { return len(c.list(confDir+"/staging")) == 0 })
}
