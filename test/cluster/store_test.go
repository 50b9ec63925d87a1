package cluster

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"howdah/store/journal"
	"howdah/test/rig"
)

var writeStore = flag.Bool("write-store", false, "keep a store of the present format in testdata")

const (
	// A store belongs to its JobTracker's address, so the kept ones all have this.
	keptAddress = "127.0.0.1:9871"
	keptDir     = confDir + "/state/jobtracker-1"
)

func keptStore(format int) string { return fmt.Sprintf("testdata/store-format-%d.tar.gz", format) }

func newClusterAtKeptAddress(t *testing.T) *cluster {
	c := newCluster(t, 1, 1)
	c.write(confDir+"/mapred-site.xml", rig.SiteFile(
		"mapreduce.jobtracker.address", keptAddress, "mapreduce.tasktracker.map.tasks.maximum", "2", "howdah.tasktracker.root.allowed", "true",
	))
	return c
}

// atKeptAddress repeats a command for as long as another test has that port.
func (c *cluster) atKeptAddress(program string, args ...string) (ended *command) {
	c.t.Helper()
	c.eventually(keptAddress+" is free", func() bool {
		ended = c.start(program, args...)
		return ended.wait() == 0 || !strings.Contains(ended.stderr.String(), "already in use")
	})
	return ended
}

func (c *cluster) startJobTracker() {
	c.t.Helper()
	c.atKeptAddress("howdah-daemon.sh", "start", "jobtracker-1").succeeds()
}

func (c *cluster) tar(mode, archive string, args ...string) {
	c.t.Helper()
	must(c.t, os.MkdirAll(c.path(keptDir), 0o700))
	if said, err := exec.Command("tar", append([]string{mode, archive, "-C", c.path(keptDir)}, args...)...).CombinedOutput(); err != nil {
		c.t.Fatalf("tar: %v: %s", err, said)
	}
}

// keepStore writes a store whose snapshot has a retired job and a live one in
// mid-run. The log after it changes the live job, and has two more jobs.
func keepStore(c *cluster) {
	c.configure("howdah.jobtracker.snapshot.entries", "1")
	c.startAll()
	c.writeText()
	c.howdah("jar", installed("testjob"), "-D", "test.note=kept", "in", "first").succeeds()
	live := c.holdJob()
	held := time.Now()
	c.howdah("job", "-set-priority", live.id, "LOW").succeeds()
	c.eventually("a snapshot has the live job", func() bool {
		names := c.list(keptDir + "/snapshots") // TERM-INDEX-MILLISECONDS
		if len(names) != 1 {
			return false
		}
		taken, err := strconv.ParseInt(names[0][strings.LastIndex(names[0], "-")+1:], 10, 64)
		return err == nil && taken > held.UnixMilli()
	})

	c.start("howdah-daemon.sh", "stop", "jobtracker-1").succeeds()
	c.configure()
	c.startAll()
	c.howdah("job", "-set-priority", live.id, "HIGH").succeeds()
	c.write("bad", "!fail\n")
	c.howdah("jar", installed("testjob"), "-D", "mapreduce.job.reduces=0", "bad", "third").fails()
	c.howdah("jar", "examples", "sleep", "-m", "2", "-r", "0").succeeds()
	c.start("howdah-daemon.sh", "stop", "jobtracker-1").succeeds()
	c.tar("-czf", keptStore(journal.FormatVersion), ".")
}

func TestStoreOfEachFormatOpens(t *testing.T) {
	if *writeStore {
		keepStore(newClusterAtKeptAddress(t))
		return
	}
	t.Parallel()
	for format := 1; format <= journal.FormatVersion; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			c := newClusterAtKeptAddress(t)
			c.tar("-xozf", keptStore(format))
			c.startJobTracker()
			wantKeptJobs(c)
		})
	}
}

func wantKeptJobs(c *cluster) {
	t := c.t
	ids := jobID.FindAllString(c.howdah("job", "-list", "all").succeeds(), -1)
	if len(ids) != 4 {
		t.Fatalf("the jobs are %v", ids)
	}
	job := func(args ...string) string { return c.howdah(append([]string{"job"}, args...)...).succeeds() }
	wantAll(t, job("-status", ids[0]), "Job state: SUCCEEDED\n", "Map input records=6000\n")
	job("-config", ids[0], "first.xml")
	wantAll(t, c.read("first.xml"), "test.note")
	wantAll(t, job("-history", ids[2]), "FAILED", "this record is not to my taste")
	wantAll(t, job("-status", ids[3]), "Job state: SUCCEEDED\n", "Launched map tasks=2\n")

	live := ids[1]
	wantAll(t, job("-list"), live, "HIGH")
	wantAll(t, job("-status", live), "Job state: RUNNING\n", "Launched map tasks=4\n", "Map input records=6000\n")
	wantAll(t, job("-list-attempt-ids", live, "MAP", "running"), "_m_000003_0\n")

	// The store goes on. The live job's staged files are gone, so it can only fail.
	c.startAll()
	c.howdah("job", "-wait", live).fails("FAILED")
	c.howdah("jar", "examples", "sleep").succeeds()
}

func TestNewerOrDamagedStoreIsRefusedByNameAndLeftAlone(t *testing.T) {
	c := newClusterAtKeptAddress(t)
	c.tar("-xozf", keptStore(journal.FormatVersion))
	refuses := func(name string, spoil func([]byte) []byte, fragments ...string) {
		t.Helper()
		sound := c.read(name)
		c.write(name, string(spoil([]byte(sound))))
		before := c.checksums(keptDir)
		c.atKeptAddress("howdah", "jobtracker").refuses(fragments...)
		if !maps.Equal(c.checksums(keptDir), before) {
			t.Errorf("the store was changed when %s was spoilt", name)
		}
		c.write(name, sound)
	}

	refuses(keptDir+"/FORMAT", func(text []byte) []byte { return bytes.Replace(text, []byte("format "), []byte("format 9"), 1) },
		c.path(keptDir)+" is in format 9", "run the version of howdah that wrote it")
	for name := range c.checksums(keptDir) {
		top, _, _ := strings.Cut(name, "/")
		refuses(keptDir+"/"+name, func(content []byte) []byte { return content[:min(len(content)/2, 10_000)] }, c.path(keptDir, top)+" is damaged")
	}
}

// checksums returns those of the files below a directory.
func (s *shell) checksums(dir string) map[string]uint32 {
	sums := map[string]uint32{}
	must(s.t, fs.WalkDir(os.DirFS(s.path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(s.path(dir), name))
		sums[name] = crc32.ChecksumIEEE(content)
		return err
	}))
	return sums
}
