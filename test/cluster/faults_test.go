package cluster

import (
	"crypto/tls"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"howdah/rpc"
)

func TestJobSurvivesItsLeader(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJob()
	leader := c.leader()
	c.crash(leader)
	if successor := c.leader(); successor == leader {
		t.Errorf("%s still leads", leader)
	}
	job.finish()
	// The new leader adopted the running map and kept the finished ones.
	wantAll(t, job.status(), fmt.Sprintf("Launched map tasks=%d\n", textFiles+1))
}

func TestJobSurvivesEveryJobTracker(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJob()
	c.crash("jobtracker-1", "jobtracker-2", "jobtracker-3")
	c.howdah("admin", "leader").refuses("the cluster is down")
	c.startAll()
	job.finish()
}

func TestJobSurvivesATaskTracker(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.configure("mapreduce.jobtracker.expire.trackers.interval", "2000")
	c.startAll()
	job := c.holdJob()
	c.crash(job.tracker)
	job.finish()
	wantAll(t, c.howdah("admin", "status").succeeds(), c.address(job.tracker)+"  down")
}

func TestJobSurvivesTheWholeCluster(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJob()
	c.crash(c.daemons...)
	c.startAll()
	job.finish()
}

func TestJobGoesOnAfterAPlannedRestart(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.configure("mapreduce.tasktracker.map.tasks.maximum", "2")
	c.startAll()
	job := c.holdJob()
	c.stopAll()
	c.startAll()
	job.finish()
}

func TestReducesSurviveTheirLeader(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJobAt(inAReduce)
	c.crash(c.leader())
	job.finish()
	wantAll(t, job.status(), "Launched reduce tasks=2\n")
}

func TestADeadTrackerCostsNoTaskAFailure(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.configure("mapreduce.jobtracker.expire.trackers.interval", "2000")
	c.startAll()
	job := c.holdJobAt(inAReduce, "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.reduce.maxattempts=1")
	c.crash(job.tracker)
	job.finish()
}

// holdSetup starts a word count whose first setup attempt waits at the gate.
func (c *cluster) holdSetup() *heldJob {
	c.t.Helper()
	c.writeText()
	c.write("hold-setup", "")
	job := &heldJob{cluster: c, command: c.howdah("jar", installed("testjob"), "in", "out")}
	c.eventually("the setup waits at the gate", func() bool {
		workDir, _ := os.ReadFile(c.path("gate.reached")) // empty until then
		job.tracker, job.id = trackerName.FindString(string(workDir)), jobID.FindString(string(workDir))
		return job.id != ""
	})
	return job
}

func TestSetupSurvivesItsLeader(t *testing.T) {
	c := newCluster(t, 3, 1)
	c.startAll()
	job := c.holdSetup()
	c.crash(c.leader())
	wantAll(t, job.status(), "Job state: PREP\n")
	job.finish()
	wantEqual(t, "setup attempts", c.attemptsOf(job, "_s_"), "_s_000000_0")
}

// attemptsOf returns the ends of the ids of the attempts that were launched.
func (c *cluster) attemptsOf(job *heldJob, kind string) (ends []string) {
	for name := range strings.FieldsSeq(c.ask("-history", "all", job.id)) {
		if at := strings.Index(name, kind); at >= 0 {
			ends = append(ends, name[at:])
		}
	}
	return ends
}

func TestPausedLeaderIsReplacedAndDoesNoHarmWhenItResumes(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJob()
	leader := c.leader()
	thaw := c.freeze(leader)
	if c.leader() == leader {
		t.Errorf("%s still leads", leader)
	}
	c.howdah("job", "-set-priority", job.id, "HIGH").succeeds()
	thaw()
	c.howdah("admin", "wait").succeeds()
	wantAll(t, c.howdah("job", "-list").succeeds(), "HIGH")
	job.finish()
	wantAll(t, job.status(), fmt.Sprintf("Launched map tasks=%d\n", textFiles+1), "Launched reduce tasks=2\n")
}

func TestTasksRunOnWithoutAQuorum(t *testing.T) {
	c := newCluster(t, 3, 2)
	c.startAll()
	job := c.holdJob()
	leader := c.leader()
	for _, name := range c.daemons[:3] {
		if name != leader {
			c.crash(name)
		}
	}
	attempt := filepath.Base(filepath.Dir(c.read("gate.reached")))
	c.write("gate", "")
	c.eventually("the map has finished", func() bool {
		outputs, _ := filepath.Glob(c.path(confDir, "local/*/jobs/*", attempt+".out"))
		return len(outputs) > 0
	})
	c.wantAbsent("out/_SUCCESS")
	c.startAll()
	job.finish()
	wantAll(t, job.status(), fmt.Sprintf("Launched map tasks=%d\n", textFiles+1), "Launched reduce tasks=2\n")
}

// An election would take far longer than `admin leader` waits.
func TestLeaderThatIsStoppedHandsOverFirst(t *testing.T) {
	c := newCluster(t, 3, 1)
	c.configure("howdah.jobtracker.election.timeout", "20000")
	for _, name := range c.daemons { // one by one, so that no vote is split
		c.start("howdah-daemon.sh", "start", name).succeeds()
	}
	c.howdah("admin", "wait", "--timeout", "50s").succeeds()
	leader := c.leader()
	c.start("howdah-daemon.sh", "stop", leader).succeeds()
	if c.leader() == leader {
		t.Errorf("%s still leads", leader)
	}
}

func TestJobIsKilledInEachStateThoughItsTrackerIsUnreachable(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.configure("mapreduce.jobtracker.expire.trackers.interval", "2000")
	c.startAll()
	for _, hold := range []func() *heldJob{
		c.holdSetup,
		func() *heldJob { return c.holdJobAt(inAMap) },
		func() *heldJob { return c.holdJobAt(inAReduce) },
	} {
		job := hold()
		thaw := c.freeze(job.tracker)
		c.howdah("job", "-kill", job.id).succeeds()
		job.fails("KILLED")
		c.wantAbsent("out")

		thaw()
		c.eventually("the job's tasks are gone", func() bool { return len(c.processesIn(confDir+"/local")) == 0 })
		c.eventually("every slot is free", func() bool {
			status := c.howdah("admin", "status", "--json").succeeds()
			return strings.Count(status, `"runningMaps": 0`) == 2 && strings.Count(status, `"runningReduces": 0`) == 2
		})
		must(t, os.Remove(c.path("gate.reached")))
	}
}

func TestJobTrackerOfAnotherVersionIsRefused(t *testing.T) {
	c := newCluster(t, 1, 1)
	keyFile := c.path(confDir, "keys", "jobtracker-1.pem")
	key, err := tls.LoadX509KeyPair(keyFile, keyFile)
	must(t, err)
	listener, err := tls.Listen("tcp", c.address("jobtracker-1"), &tls.Config{Certificates: []tls.Certificate{key}})
	must(t, err)
	defer listener.Close()
	go func() { // greets as a later version would; if that fails, so does the caller
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Write(append([]byte("howdah"), rpc.ProtocolVersion+1, 0))
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()

	reason := fmt.Sprintf("speaks howdah protocol %d and this end %d; build both from the same version", rpc.ProtocolVersion+1, rpc.ProtocolVersion)
	c.howdah("jar", "examples", "sleep").refuses(reason)
	c.howdah("tasktracker").fails("cannot join the cluster", reason)
}

func TestStoredJobThatCannotGoOnFailsAlone(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.startAll()
	broken := c.holdJob()
	c.stopAll()
	must(t, os.RemoveAll(c.path(confDir, "staging")))
	c.startAll()
	broken.fails("cannot read the job's staged file")
	c.howdah("jar", "examples", "sleep").succeeds()
}
