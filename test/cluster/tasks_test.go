package cluster

import (
	"slices"
	"strings"
	"testing"
)

var oneSlot = []string{"jar", "-D", "mapreduce.tasktracker.map.tasks.maximum=1"}

// probe runs a job of testdata/probes from "in" to "out", one map at a time.
func (s *shell) probe(job string, options ...string) *command {
	s.t.Helper()
	return s.howdah(slices.Concat(oneSlot, []string{installed("probes")}, options, []string{job, "in", "out"})...)
}

func TestReduceChangesTypesAndCountersReachTheDriver(t *testing.T) {
	s := newShell(t)
	s.write("in/a", "10 1\n-3 0.5\n9 -2\n")
	s.write("in/b", "10 2\n")
	wantAll(t, s.probe("mean").succeeds(), "lines: 4\n")
	wantEqual(t, "output", s.parts("out"), "key -3\t0.5\nkey 9\t-2\nkey 10\t1.5\n")
}

func TestWithoutReducersEachMapWritesAPart(t *testing.T) {
	s := newShell(t)
	s.write("in/a", "2 1\n1 0.5\n")
	s.write("in/b", "3 2\n")
	s.probe("mean", "-D", "mapreduce.job.reduces=0").succeeds()
	wantEqual(t, "output", s.parts("out"), "2\t1\n1\t0.5\n", "3\t2\n")
}

func TestOneChildRunsManyAttemptsEachWithItsOwnLogs(t *testing.T) {
	s := newShell(t).with("SECRET=hush")
	names := []string{"a", "b", "c"}
	for _, name := range names {
		s.write("in/"+name, name+"\n")
	}
	s.probe("whoami", "-D", "howdah.task.log.dir=logs").succeeds()
	_, seen, _ := strings.Cut(s.parts("out")[0], "\t")
	wantEqual(t, "what the maps of one process saw", []string{seen}, "secret= secret= secret=\n")

	run := "logs/" + s.list("logs")[0]
	job := run + "/" + s.list(run)[0]
	maps := slices.DeleteFunc(s.list(job), func(attempt string) bool { return !strings.Contains(attempt, "_m_") })
	if len(maps) != len(names) {
		t.Fatalf("the maps' logs are %q", maps)
	}
	for i, attempt := range maps {
		dir := job + "/" + attempt + "/"
		wantEqual(t, attempt, []string{s.read(dir + "stdout"), s.read(dir + "stderr")}, "out: "+names[i]+"\n", "err: "+names[i]+"\n")
		wantAll(t, s.read(dir+"syslog"), attempt+" succeeded")
	}
}

func TestACrashedAttemptIsExplainedAndRetried(t *testing.T) {
	s := newShell(t)
	s.write("in", "exit\npanic\n")
	run := s.probe("crash")
	wantAll(t, run.succeeds(), "lines: 2\n")
	wantAll(t, run.stderr.String(), "(exit status 3): my last words", "panic: from another goroutine", "Failed map tasks=2\n")
	wantEqual(t, "output", s.parts("out"), "exit\t1\npanic\t1\n")
}

func TestACorruptMapOutputIsMadeAgain(t *testing.T) {
	s := newShell(t)
	s.write("in/a", "word\nword\n")
	s.write("in/b", "damage\n")
	run := s.probe("vandal")
	run.succeeds()
	wantAll(t, run.stderr.String(), "Launched map tasks=3\n")
	wantEqual(t, "output", s.parts("out"), "damage\t1\nword\t2\n")
}

func TestNothingIsLeftInScratchSpace(t *testing.T) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		s := newShell(t)
		s.write("tmp/mine", "")
		s.with("TMPDIR="+s.path("tmp")).howdah("jar", "examples", "sleep", "-m", "3", "-r", "2", "-mt", "1").succeeds()
		wantEqual(t, "temporary files", s.list("tmp"), "mine")
	})
	t.Run("configured", func(t *testing.T) {
		c := newCluster(t, 1, 1)
		c.startAll()
		c.howdah("jar", "examples", "sleep", "-m", "3", "-r", "2").succeeds()
		wantEqual(t, "staged files", c.list(confDir+"/staging"))
		c.eventually("the job's files and children are gone", func() bool {
			return len(c.list(confDir+"/local/tasktracker-1/jobs"))+len(c.processesIn(confDir+"/local")) == 0
		})
	})
}

func TestTheScratchOfAKilledEmbeddedClusterGoesWithTheNext(t *testing.T) {
	s := newShell(t)
	s.write("tmp/mine", "")
	s = s.with("TMPDIR=" + s.path("tmp"))
	s.write("in", "!wait\n")
	held := s.howdah("jar", installed("testjob"), "-D", "test.gate="+s.path("gate"), "in", "out")
	s.eventually("the map runs", func() bool { return slices.Contains(s.list("."), "gate.reached") })

	s.howdah("jar", "examples", "sleep").succeeds()
	if left := s.list("tmp"); len(left) != 2 {
		t.Errorf("beside a running job, the temporary files are %q", left)
	}
	must(t, held.cmd.Process.Kill())
	_ = held.cmd.Wait() // it was killed
	s.howdah("jar", "examples", "sleep").succeeds()
	wantEqual(t, "temporary files", s.list("tmp"), "mine")
}
