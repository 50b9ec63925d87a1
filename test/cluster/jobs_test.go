package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFromInitToStop(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.configure("mapreduce.no.such.key", "1")
	c.startAll()

	var status struct {
		Leader       string
		JobTrackers  []struct{ Name, State string }
		TaskTrackers []struct{ Name string }
	}
	must(t, json.Unmarshal([]byte(c.howdah("admin", "status", "--json").succeeds()), &status))
	if len(status.JobTrackers) != 3 || len(status.TaskTrackers) != 2 || !strings.HasPrefix(status.Leader, "jobtracker-") {
		t.Errorf("the status is %+v", status)
	}
	wantAll(t, c.howdah("admin", "status").succeeds(), "follower", "tasktracker-2", c.address("tasktracker-2"))

	c.writeText()
	c.howdah("jar", "examples", "wordcount", "in", "out").succeeds()
	c.wantWordCount("out")

	c.stopAll()
	for _, name := range c.daemons {
		if log := c.read(confDir + "/logs/" + name + ".log"); strings.Count(log, "mapreduce.no.such.key") != 1 {
			t.Errorf("%s did not warn once of an unused key", name)
		}
	}
}

// moduleFrom makes "myjob" a module of the first Go program in a document. It
// returns the program, and a shell that builds offline, from the modules that
// building howdah fetched.
func (s *shell) moduleFrom(document string) (program string, offline *shell) {
	text, err := os.ReadFile(filepath.Join(checkout, document))
	must(s.t, err)
	_, program, _ = strings.Cut(string(text), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	s.write("myjob/main.go", program)
	s.write("myjob/go.mod", fmt.Sprintf("module myjob\n\ngo 1.26.0\n\nrequire howdah v0.0.0\n\nreplace howdah => %q\n",
		filepath.Join(prefix, "share", "howdah")))
	return program, s.with("GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOFLAGS=-mod=mod")
}

func TestManualsJob(t *testing.T) {
	_, s := newShell(t).moduleFrom("docs/jobs.md")
	s.write("in", "a x 1\nb x 5\na x 2\nshort\n")
	wantAll(t, s.howdah("jar", "./myjob", "-column", "3", "in", "out").succeeds(), "short lines: 1\n")
	wantEqual(t, "output", s.parts("out"), "a\t1.5\nb\t5\n")
}

func TestReadmeJobInItsOwnModule(t *testing.T) {
	c := newCluster(t, 1, 1)
	program, offline := c.moduleFrom("README.md")
	if lines := strings.Count(program, "\n"); lines == 0 || lines > 25 {
		t.Fatalf("the README's word count has %d lines", lines)
	}
	c.shell = offline

	c.startAll()
	c.writeText()
	c.howdah("jar", "./myjob", "in", "out").succeeds()
	c.wantWordCount("out")
	c.howdah("jar", "./myjob", "-jt", "local", "in", "embedded-out").succeeds()
	c.wantWordCount("embedded-out")
}

func TestListAndStatus(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.startAll()
	job := c.holdJob("-D", "mapreduce.job.name=my\tnew\njob\x1b[2J", "-D", "mapreduce.job.priority=HIGH")
	wantListed := func(state string, args ...string) {
		t.Helper()
		lines := strings.Split(c.howdah(args...).succeeds(), "\n")
		if len(lines) != 4 || lines[0] != "Total jobs:1" {
			t.Fatalf("the list is %q", lines)
		}
		heading, row := strings.Split(lines[1], "\t"), strings.Split(lines[2], "\t")
		if len(heading) != 13 || len(row) != 13 {
			t.Fatalf("the columns are %q and %q", heading, row)
		}
		var got []string
		for _, i := range []int{0, 1, 2, 6} {
			got = append(got, strings.TrimSpace(heading[i])+"="+strings.TrimSpace(row[i]))
		}
		wantEqual(t, "columns", got, "JobId="+job.id, "JobName=my new job\ufffd[2J", "State="+state, "Priority=HIGH")
	}
	wantListed("RUNNING", "job", "-list")
	wantAll(t, job.status(), "Job: "+job.id+"\n", "Number of maps: 4\n", "Number of reduces: 2\n", "Job state: RUNNING\n")

	job.finish()
	wantAll(t, c.howdah("job", "-list").succeeds(), "Total jobs:0\n")
	wantListed("SUCCEEDED", "job", "-list", "all")
	wantAll(t, job.status(), "map() completion: 1.0\n", "reduce() completion: 1.0\n", "Job state: SUCCEEDED\n",
		"\nCounters: ", "\t\tMap input records=6001\n")

	c.howdah("job", "-kill", job.id).exits(255)
	c.wantWordCount("out")
	for _, verb := range []string{"-status", "-kill"} {
		wantAll(t, c.howdah("job", verb, "job_202001010000_0009").exits(255), "Could not find job job_202001010000_0009\n")
	}
}

func TestKilling(t *testing.T) {
	for name, kill := range map[string]func(*heldJob){
		"Ctrl-C": func(job *heldJob) { must(job.t, job.cmd.Process.Signal(os.Interrupt)) },
		"job -kill": func(job *heldJob) {
			wantAll(job.t, job.cluster.howdah("job", "-kill", job.id).succeeds(), "Killed job "+job.id+"\n")
			wantAll(job.t, job.status(), "Job state: KILLED\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, 2)
			c.startAll()
			job := c.holdJob()
			kill(job)
			job.fails("KILLED")
			wantAll(t, job.status(), "Job state: KILLED\n")
			wantEqual(t, "output", c.list("out"))
			c.eventually("the job's tasks are gone", func() bool { return len(c.processesIn(confDir+"/local")) == 0 })
		})
	}
}

// onBothClusters runs a test on a configured cluster, and on the embedded one.
func onBothClusters(t *testing.T, test func(*testing.T, *shell)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, newShell(t)) })
	t.Run("configured", func(t *testing.T) {
		c := newCluster(t, 1, 1)
		c.startAll()
		test(t, c.shell)
	})
}

func TestFailingJobSpeaksForItself(t *testing.T) {
	onBothClusters(t, func(t *testing.T, s *shell) {
		for order, want := range map[string][]string{
			"!fail":  {"Status : FAILED", "this record is not to my taste"},
			"!panic": {"this record frightens me", "main.countOrObey"},
		} {
			s.write("in", "fine words\n"+order+"\n")
			s.howdah("jar", installed("testjob"), "in", "out").fails(want...)
			wantEqual(t, "output", s.list("out"))
		}
	})
}

// The linter sees only direct imports.
func TestJobsLinkNoDaemon(t *testing.T) {
	t.Parallel()
	linked, err := exec.Command("go", "list", "-deps", "howdah/client/mapred").Output()
	must(t, err)
	for pkg := range strings.Lines(string(linked)) {
		for _, unwanted := range []string{"hashicorp/raft", "bbolt", "howdah/jobtracker", "howdah/tasktracker\n"} {
			if strings.Contains(pkg, unwanted) {
				t.Errorf("every job's program links %s", pkg)
			}
		}
	}
}
