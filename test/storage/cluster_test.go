//go:build storage

package storage

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"howdah/conf"
	"howdah/test/rig"
)

// patience bounds every wait, so that a hang fails one test and says where.
const patience = 2 * time.Minute

// programs builds howdah, and a word count that must be staged, and returns their directory.
var programs = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(scratch, "bin")
	if said, err := exec.Command("go", "build", "-o", dir+"/", "../..", "../cluster/testdata/testjob").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, said)
	}
	return dir, nil
})

func program(t *testing.T, name string) string {
	t.Helper()
	dir, err := programs()
	allSucceed(t, err)
	return filepath.Join(dir, name)
}

// A command is a run of howdah. What it prints may be read once it has ended.
type command struct {
	*exec.Cmd
	t    *testing.T
	said bytes.Buffer
}

// startHowdah passes on only PATH, so that howdah finds no credentials but those in env.
func startHowdah(t *testing.T, dir string, env []string, args ...string) *command {
	t.Helper()
	c := &command{Cmd: exec.CommandContext(t.Context(), program(t, "howdah"), args...), t: t}
	c.Dir, c.Stdout, c.Stderr = dir, &c.said, &c.said
	c.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir}, env...)
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) }
	c.WaitDelay = 20 * time.Second
	allSucceed(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() }) // the test may have waited already
	return c
}

// ends wants success or failure, in words that hold the fragments, and returns them.
func (c *command) ends(well bool, fragments ...string) string {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = c.Process.Kill() })()
	err := c.Wait()
	said := c.said.String()
	if (err == nil) != well || slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(said, f) }) {
		c.t.Fatalf("%q: got %v, want success %t and %q in:\n%s", c.Args[1:], err, well, fragments, said)
	}
	return said
}

func (c *command) succeeds(fragments ...string) string {
	c.t.Helper()
	return c.ends(true, fragments...)
}

func (c *command) fails(fragments ...string) {
	c.t.Helper()
	c.ends(false, fragments...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A cluster is a JobTracker and some TaskTrackers with one slot of each kind.
// They know nothing of any storage server: all of that must come with a job.
type cluster struct {
	t          *testing.T
	dir        string
	jobTracker *command
	trackers   []*command
}

// startCluster puts a TaskTracker on each of some loopback addresses.
func startCluster(t *testing.T, settings map[string]string, hosts ...string) *cluster {
	t.Helper()
	c := &cluster{t: t, dir: t.TempDir()}
	startHowdah(t, c.dir, nil, "init", ".", "--tasktrackers", strconv.Itoa(len(hosts))).succeeds()
	var workers []string
	for _, host := range hosts {
		workers = append(workers, freeAddress(t, host))
	}
	site := map[string]string{
		conf.JobTrackerAddresses.Name: freeAddress(t, "127.0.0.1"), conf.MapSlots.Name: "1", conf.ReduceSlots.Name: "1",
		conf.SpeculateMaps.Name: "false", conf.SpeculateReduces.Name: "false", conf.RootAllowed.Name: "true",
	}
	maps.Copy(site, settings)
	writeSite(t, filepath.Join(c.dir, "mapred-site.xml"), site)
	allSucceed(t, os.WriteFile(filepath.Join(c.dir, "workers"), []byte(strings.Join(workers, "\n")), 0o644))

	t.Cleanup(func() {
		eventually(t, "the cluster's tasks have ended", func() bool { return len(rig.ProcessesIn(c.dir)) == 0 })
	})
	c.jobTracker = c.run("jobtracker")
	for i := range hosts {
		c.trackers = append(c.trackers, c.run("tasktracker", fmt.Sprintf("tasktracker-%d", i+1)))
	}
	c.run("admin", "wait", "--timeout", patience.String()).succeeds()
	return c
}

func (c *cluster) run(args ...string) *command {
	return startHowdah(c.t, c.dir, []string{"HOWDAH_CONF_DIR=" + c.dir}, args...)
}

// crashTracker kills the first TaskTracker as kill -9 does, and starts it again
// after calling meanwhile.
func (c *cluster) crashTracker(meanwhile func()) {
	dead := c.trackers[0]
	allSucceed(c.t, dead.Process.Kill())
	dead.fails()
	meanwhile()
	c.trackers[0] = c.run(dead.Args[1:]...)
}

func freeAddress(t *testing.T, host string) string {
	listener, err := net.Listen("tcp", host+":0")
	allSucceed(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func writeSite(t *testing.T, path string, settings map[string]string) {
	text, err := conf.SiteXML(settings)
	allSucceed(t, err, os.WriteFile(path, text, 0o600))
}
