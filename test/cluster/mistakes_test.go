package cluster

import "testing"

func TestJobThatCannotStart(t *testing.T) {
	onBothClusters(t, func(t *testing.T, s *shell) {
		s.write("in", "some words\n")
		s.write("precious/part-00000", "earlier results\n")
		s.write("not-a-job", "#!/bin/sh\n")

		s.howdah("jar", "examples", "wordcount", "missing", "out").refuses("missing", "does not exist")
		s.howdah("jar", "examples", "wordcount", "in", "precious").refuses("precious", "already exists")
		s.howdah("jar", "./not-a-job", "in", "out").refuses("not a howdah job")
		s.howdah("jar", "./no-such-program", "in", "out").refuses("no-such-program")
		s.howdah("jar", installed("howdah"), "in", "out").refuses("not a howdah job")
		s.howdah("jar", "examples", "wordcount", "in", "").refuses("an argument is empty")
		s.howdah("jar", "examples", "wordcount", "in", "out", "-v").refuses("unknown option -v")
		s.howdah("jar", "examples", "wordcount", "in", "in/out").refuses("cannot create the output directory")
		s.howdah("jar", installed("probes"), "unlisted", "in", "out").fails("not among the program's Jobs")

		wantEqual(t, "the existing output", append(s.list("precious"), s.read("precious/part-00000")), "part-00000", "earlier results\n")
		s.wantAbsent("out")
	})
}

// wantCommandsRefuse checks each command that needs the cluster.
func (c *cluster) wantCommandsRefuse(fragment string) {
	c.t.Helper()
	c.write("in", "some words\n")
	c.howdah("jar", "examples", "wordcount", "in", "out").refuses(fragment)
	c.howdah("job", "-list").refuses(fragment)
	c.howdah("admin", "leader").refuses(fragment)
	c.howdah("admin", "status").refuses(fragment)
	c.wantAbsent("out")
}

func TestClusterIsDown(t *testing.T) {
	c := newCluster(t, 3, 1)
	c.wantCommandsRefuse("the cluster is down")
	c.howdah("admin", "wait", "--timeout", "1ms").refuses("not ready")
}

func TestBrokenSiteFile(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.write(confDir+"/core-site.xml", "<configuration><property>")
	const complaint = "core-site.xml is not a valid site file"
	c.wantCommandsRefuse(complaint)
	c.howdah("jobtracker").refuses(complaint)
	c.howdah("tasktracker").refuses(complaint)
	c.start("start-mapred.sh").refuses(complaint)
	c.start("howdah-daemon.sh", "start", "jobtracker-1").refuses(complaint)
}

func TestTakenPort(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.takePort("jobtracker-1")
	c.takePort("tasktracker-1")
	c.howdah("jobtracker").refuses(c.address("jobtracker-1"), "already in use")
	c.howdah("tasktracker").refuses(c.address("tasktracker-1"), "already in use")
	c.start("start-mapred.sh").refuses(c.address("jobtracker-1"), "already in use")
}

func TestSecondCopyOfADaemonHarmsNothing(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.startAll()
	job := c.holdJob()
	for kind, name := range map[string]string{"jobtracker": "jobtracker-1", "tasktracker": job.tracker} {
		pid := c.pid(name)
		c.howdah(kind, name, "--pid-file", pidFile(name)).refuses("already in use")
		wantEqual(t, "the pid file", []int{c.pid(name)}, pid)
	}
	job.finish()
}
