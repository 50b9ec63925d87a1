package cluster

import (
	"fmt"
	"testing"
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
