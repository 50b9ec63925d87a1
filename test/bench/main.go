// Bench times howdah and its peers on the same work, each as a whole process,
// and checks every output against a computation of its own. It runs from the
// top of the checkout, usually as `make bench`.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	megabytes, runs       int
	workloads, contenders string
	dataDir, peersDir     string
	targets               string
	hdfsConf, s3Conf      string
}

func main() {
	var o options
	flag.IntVar(&o.megabytes, "megabytes", 1000, "size of each input")
	flag.IntVar(&o.runs, "runs", 3, "timings of each contender on each workload")
	flag.StringVar(&o.workloads, "workloads", "", "some of "+names(mainWorkloads, workloadName)+", with commas between (default all of those),\n"+
		"and of "+names(untunedWorkloads, workloadName)+"; untuned is all of these")
	flag.StringVar(&o.contenders, "contenders", "",
		"some of howdah, howdah-cluster, duckdb, gnu-sort, hadoop, spark-sql and spark-rdd, with commas between;\n"+
			"ratios are to the first (default all that are installed)")
	flag.StringVar(&o.dataDir, "data", "", "directory that keeps the inputs; those it lacks are generated (default a temporary one)")
	flag.StringVar(&o.peersDir, "peers", "", "directory that peers/install.sh filled")
	flag.StringVar(&o.targets, "targets", "",
		"in place of the workloads, check all, or some of "+names(allTargets, targetName))
	flag.StringVar(&o.hdfsConf, "hdfs", "", "configuration directory of the HDFS that 'make servers' started")
	flag.StringVar(&o.s3Conf, "s3", "", "likewise for S3")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.megabytes < 1 || o.runs < 1 || flag.NArg() > 0 {
		return errors.New("want -megabytes and -runs of 1 or more, and no other arguments; see -help")
	}
	scratch, err := os.MkdirTemp("", "howdah-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	top, err := os.Getwd()
	if err != nil {
		return err
	}
	b := bench{options: o, top: top, scratch: scratch}
	if o.targets != "" {
		return b.runTargets(ctx)
	}
	workloads, err := chooseWorkloads(o.workloads)
	if err != nil {
		return err
	}
	contenders, err := b.chooseContenders()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(contenders, func(c contender) bool { return c.name == clusterContender }) {
		if err := b.startCluster(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, b.stopCluster()) }()
	}

	all := results{}
	for _, w := range workloads {
		if err := b.race(ctx, w, contenders, all); err != nil {
			return err
		}
	}
	fmt.Printf("\n%d MB, %d cores, %s/%s. Whole process, in seconds: the median of %d (least-most), its ratio to %s's, and the peak memory.\n\n",
		o.megabytes, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, o.runs, contenders[0].name)
	return all.writeTable(os.Stdout, workloads, contenders)
}

// pick returns the choices that a comma-separated list names, or all for none.
func pick[T any](list string, all []T, nameOf func(T) string) ([]T, error) {
	var picked []T
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		i := slices.IndexFunc(all, func(choice T) bool { return nameOf(choice) == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no %q; see -help for the choices", name)
		}
		picked = append(picked, all[i])
	}
	if picked == nil {
		return slices.Clone(all), nil
	}
	return picked, nil
}

func names[T any](all []T, nameOf func(T) string) string {
	list := make([]string, len(all))
	for i, choice := range all {
		list[i] = nameOf(choice)
	}
	return strings.Join(list, ", ")
}

type bench struct {
	options
	top     string // of the checkout
	scratch string
}

// absolute resolves a path that starts at the top of the checkout, for the
// contenders run in another directory.
func (b bench) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.top, path)
}

// ready returns a workload's input and its output.
func (b bench) ready(w workload) (in string, want fingerprint, err error) {
	plain, err := w.input(b.absolute(cmp.Or(b.dataDir, b.scratch)), b.megabytes)
	if err == nil {
		want, err = w.expected(plain, 1)
	}
	if err != nil || w.repack == nil {
		return plain, want, err
	}
	in = plain + "-" + w.name
	if _, err := os.Stat(in); err != nil {
		return in, want, makeWhole(in, func(dir string) error { return w.repack(plain, dir) })
	}
	return in, want, nil
}

// race takes the contenders in turn, so that a change in the machine's speed
// falls on them all alike.
func (b bench) race(ctx context.Context, w workload, contenders []contender, all results) error {
	in, want, err := b.ready(w)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // so that no collection of ours runs beside a contender

	for round := 1; round <= b.runs; round++ {
		for _, c := range contenders {
			if c.onlyJob != "" && c.onlyJob != w.job {
				continue
			}
			stop := watchMemory()
			took, err := b.timeOne(ctx, c, w, in, want)
			memory := stop()
			if err != nil {
				return fmt.Errorf("%s on %s: %w", c.name, w.name, cmp.Or(context.Cause(ctx), err))
			}
			fmt.Printf("%-12s %d/%d  %-14s %8.3f s  output checked\n", w.name, round, b.runs, c.name, took.Seconds())
			key := entry{w.name, c.name}
			if c.name == clusterContender { // its daemons are not below this process
				memory = 0
			}
			all[key] = all[key].with(took, memory)
		}
	}
	return nil
}

func (b bench) timeOne(ctx context.Context, c contender, w workload, in string, want fingerprint) (time.Duration, error) {
	work, err := os.MkdirTemp(b.scratch, "run-")
	if err != nil {
		return 0, err
	}
	out := filepath.Join(work, "out")
	cmd, err := c.command(ctx, trial{job: w.job, options: w.options, in: in, out: out, work: work})
	if err != nil {
		return 0, err
	}
	if err := cache(in); err != nil { // the last contender may have pushed it out
		return 0, err
	}
	took, err := clock(cmd, work)
	if err == nil {
		err = w.check(out, want)
	}
	return took, errors.Join(err, os.RemoveAll(work))
}
