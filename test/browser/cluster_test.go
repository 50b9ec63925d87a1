//go:build browser

// Package browser tests the web pages in headless Chromium, on a real cluster.
package browser

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"howdah/test/rig"
)

// patience bounds every wait, so that a hang fails the test and says where.
const patience = 60 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A cluster has three JobTrackers and three TaskTrackers, and a directory to work in.
type cluster struct {
	t   *testing.T
	dir string
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t, t.TempDir()}
	if said, err := exec.Command("make", "-C", "../..", "binary="+c.path("howdah")).CombinedOutput(); err != nil {
		t.Fatalf("make: %v\n%s", err, said)
	}
	scripts, err := filepath.Abs("../../scripts")
	must(t, err)
	t.Setenv("PATH", c.dir+":"+scripts+":"+os.Getenv("PATH"))
	t.Setenv("HOWDAH_CONF_DIR", c.path("cluster"))
	for {
		port := strconv.Itoa(11_000 + rand.IntN(2000)*10) // browsers refuse some lower ones
		said, err := c.command("howdah", "init", "cluster", "--jobtrackers", "3", "--tasktrackers", "3", "--base-port", port).CombinedOutput()
		if err == nil {
			break
		} else if !bytes.Contains(said, []byte("already in use")) {
			t.Fatalf("init: %v\n%s", err, said)
		}
	}
	c.write("cluster/core-site.xml", rig.SiteFile(
		"mapreduce.tasktracker.map.tasks.maximum", "3", "mapreduce.tasktracker.reduce.tasks.maximum", "2",
	))
	t.Cleanup(func() { c.run("stop-mapred.sh") })
	c.run("start-mapred.sh")
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) write(name, content string) {
	must(c.t, os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	must(c.t, os.WriteFile(c.path(name), []byte(content), 0o755))
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	// Not the test's context, which has ended by the time cleanups run commands.
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	c.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = c.dir
	return cmd
}

// run returns what a command that must succeed prints.
func (c *cluster) run(program string, args ...string) string {
	c.t.Helper()
	var complaints bytes.Buffer
	cmd := c.command(program, args...)
	cmd.Stderr = &complaints
	said, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return strings.TrimSpace(string(said))
}

// submit starts a job, and returns the address of its page, as the client prints it.
func (c *cluster) submit(args ...string) (page string, client *exec.Cmd) {
	c.t.Helper()
	log, err := os.CreateTemp(c.dir, "client")
	must(c.t, err)
	defer log.Close()
	client = c.command("howdah", args...)
	client.Stderr = log
	must(c.t, client.Start())
	eventually(c.t, "the job is submitted", func() (string, bool) {
		said, _ := os.ReadFile(log.Name())
		_, rest, _ := strings.Cut(string(said), "The url to track the job: ")
		var whole bool
		page, _, whole = strings.Cut(rest, "\n")
		return string(said), whole
	})
	return page, client
}

func eventually(t *testing.T, what string, look func() (seen string, holds bool)) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if seen, holds := look(); holds {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s; saw:\n%s", what, seen)
		}
	}
}
