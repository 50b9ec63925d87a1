//go:build linux

// Load drives three real JobTrackers with simulated TaskTrackers, each of which has
// its own certificate and connections, and measures what they carry.
//
// It runs from the top of the checkout, and keeps to loopback.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"howdah/conf"
)

// patience bounds every wait for progress. What takes longer is a hang.
const patience = 2 * time.Minute

// workDir holds the program, the keys and the clusters. It is kept after a failure.
var workDir string

const usage = `usage: go run ./test/load [flags] SCENARIO...

  steady    one job, at default settings
  failover  the same, with the leader killed half way
  stalls    the same, with frequent snapshots
  scaling   under each scheduler, a fifth of the maps in a job for every ten trackers,
            and then on a hundredth of the trackers
`

func main() {
	if len(os.Args) == 2 && os.Args[1] == fleetCommand {
		serveFleet()
		return
	}
	flags := flag.NewFlagSet("load", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage, "\n")
		flags.PrintDefaults()
	}
	t := trial{jobs: 1, scheduler: conf.FIFOScheduler}
	flags.IntVar(&t.trackers, "trackers", 10_000, "how many trackers to simulate")
	flags.IntVar(&t.maps, "maps", conf.MaxMaps, "how many maps to run")
	flags.IntVar(&t.rate, "rate", 12_000, "the maps a second that the trackers could finish, which sets how long one takes")
	schedulers := flags.String("schedulers", "fifo,capacity,fair", "those that scaling tries")
	kept := flags.String("dir", "", "a directory to work in and keep, whose program and keys a later run with no more trackers reuses")
	must(flags.Parse(os.Args[1:]))

	scenarios := map[string]func(trial){
		"steady":   func(t trial) { t.run() },
		"failover": func(t trial) { t.killLeader = true; t.run() },
		"stalls":   func(t trial) { t.settings = []string{conf.SnapshotEntries.Name, "1000"}; t.run() },
		"scaling":  func(t trial) { compareSizes(t, strings.Split(*schedulers, ",")) },
	}
	valid := flags.NArg() > 0 && min(t.trackers, t.maps, t.rate) > 0
	for _, name := range flags.Args() {
		valid = valid && scenarios[name] != nil
	}
	if !valid {
		flags.Usage()
		os.Exit(2)
	}

	if workDir = *kept; workDir == "" {
		workDir = get(os.MkdirTemp("", "howdah-load-"))
	}
	workDir = get(filepath.Abs(workDir))
	prepare(t.trackers)
	for _, name := range flags.Args() {
		fmt.Println(strings.ToUpper(name))
		scenarios[name](t)
	}
	if *kept == "" {
		must(os.RemoveAll(workDir))
	}
	fmt.Println("PASS")
}

// prepare makes the program and the keys, unless they are there.
func prepare(trackers int) {
	if _, err := os.Stat(inWorkDir("howdah")); err != nil {
		if said, err := exec.Command("go", "build", "-o", inWorkDir("howdah"), ".").CombinedOutput(); err != nil {
			fail("cannot build howdah: %v: %s", err, said)
		}
	}
	if _, err := os.Stat(inWorkDir("keys")); err != nil {
		issueKeys(trackers)
	}
}

// compareSizes offers the same load to a large cluster and to a small one.
func compareSizes(large trial, schedulers []string) {
	large.maps, large.jobs = max(large.maps/5, 1), max(large.trackers/10, 1)
	for _, large.scheduler = range schedulers {
		small := large
		small.trackers, small.jobs = max(large.trackers/100, 1), max(large.jobs/100, 1)
		fmt.Printf("Under %s, an assignment costs the leader %.2f times as much in the large cluster.\n",
			large.scheduler, float64(large.run())/float64(small.run()))
	}
}

// fail ends the run. The kernel then kills every process that it started.
func fail(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "FAIL:", fmt.Sprintf(format, args...))
	if workDir != "" {
		fmt.Fprintln(os.Stderr, "The logs are in", workDir)
	}
	os.Exit(1)
}

func must(err error) {
	if err != nil {
		fail("%v", err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func inWorkDir(elements ...string) string {
	return filepath.Join(workDir, filepath.Join(elements...))
}
