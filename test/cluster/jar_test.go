package cluster

import (
	"path/filepath"
	"strings"
	"testing"

	"howdah/rpc"
)

func TestTrackersTellTheirPlatformAndAReadyProgramMustFitThem(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.startAll()
	c.write("in", "some words\n")
	wantAll(t, c.howdah("admin", "status", "--json").succeeds(), string(rpc.OwnPlatform))
	c.howdah("jar", installed("testjob"), "-D", "howdah.job.platforms=linux/arm64,darwin/amd64", "in", "out").refuses("some TaskTrackers are", "its source")
	c.wantAbsent("out")
}

func TestChosenTasksProfilesReachTheUser(t *testing.T) {
	s := newShell(t)
	s.write("in", strings.Repeat("some words\n", 100))
	job := s.example("wordcount", "-D", "mapred.task.profile=true", "-D", "mapreduce.task.profile.maps=1-", "-D", "mapreduce.task.profile.reduces=0", "in", "out")
	job.succeeds()
	dir := jobID.FindString(job.stderr.String()) + ".profiles"
	wantAll(t, job.stderr.String(), "go tool pprof -top "+dir+"/*.cpu.pprof")
	var got []string
	for _, name := range s.list(dir) {
		if got = append(got, strings.SplitN(name, "_", 4)[3]); !strings.HasPrefix(s.read(filepath.Join(dir, name)), "\x1f\x8b") {
			t.Errorf("%s is no profile", name)
		}
	}
	wantEqual(t, "profiles", got, "m_000001_0.cpu.pprof", "m_000001_0.heap.pprof", "m_000002_0.cpu.pprof", "m_000002_0.heap.pprof", "r_000000_0.cpu.pprof", "r_000000_0.heap.pprof")
}
