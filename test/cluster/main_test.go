// Package cluster tests howdah as its users meet it: the installed binary and
// scripts, running clusters of real processes on loopback ports.
package cluster

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

const checkout = "../.."

// prefix is where TestMain has installed howdah.
var prefix string

func TestMain(m *testing.M) {
	if err := installAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func installAndRun(m *testing.M) (err error) {
	root, err := os.MkdirTemp("", "howdah-test-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	prefix = filepath.Join(root, "howdah's prefix")

	raceLog := filepath.Join(root, "race")
	for name, value := range map[string]string{
		"HOWDAH_CONF_DIR": "", "HADOOP_CONF_DIR": "", "MAKEFLAGS": "",
		"GORACE": fmt.Sprintf("atexit_sleep_ms=0 log_path=%q", raceLog),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	binary := filepath.Join(root, "howdah")
	for _, cmd := range []*exec.Cmd{
		goBuild(checkout, binary, "."),
		goBuild(".", installed("testjob"), "./testdata/testjob"),
		goBuild(".", installed("probes"), "./testdata/probes"),
		exec.Command("make", "-C", checkout, "-o", "build", "install", "binary="+binary, "PREFIX="+prefix),
	} {
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, said)
		}
	}

	// The tests mostly wait, so more can run at once than a small machine has cores.
	if err := flag.Set("test.parallel", "4"); err != nil {
		return err
	}
	m.Run()

	reports, err := filepath.Glob(raceLog + ".*")
	if len(reports) > 0 {
		report, _ := os.ReadFile(reports[0]) // its existence is the failure
		return fmt.Errorf("FAIL: %d of the processes had a data race. The first:\n%s", len(reports), report)
	}
	return err
}

// goBuild gives a program the race detector if these tests have it.
func goBuild(dir, output, pkg string) *exec.Cmd {
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	cmd := exec.Command("go", "build", fmt.Sprintf("-race=%t", race), "-o", output, pkg)
	cmd.Dir = dir
	return cmd
}

func installed(name string) string { return filepath.Join(prefix, "bin", name) }
