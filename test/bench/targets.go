package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
)

// A target is a promise about howdah's speed, in terms of other things that are
// measured beside it.
type target struct {
	name string
	// prepare gets the inputs ready. What it passes to later is undone at the end.
	prepare func(b bench, ctx context.Context, later func(undo func() error)) (comparison, error)
}

var allTargets = []target{
	{"streaming", bench.streamingTarget},
	{"python", bench.pythonTarget},
	{"small-files", bench.smallFilesTarget},
	{"hdfs", bench.hdfsTarget},
	{"s3", bench.s3Target},
	{"tasks", bench.tasksTarget},
	{"tuples", bench.tuplesTarget},
	growthTarget(sortLines), growthTarget(wordCount), growthTarget(sumBy),
}

func targetName(t target) string { return t.name }

// A comparison holds when its first side takes no more than the sum of the others,
// each times its factor.
type comparison struct {
	promise string
	sides   []side
	// mostMemory, unless it is 0, is more than any side may take.
	mostMemory int64
}

type side struct {
	name   string
	factor float64
	// measure runs it in an empty directory, and checks its output.
	measure func(work string) (time.Duration, error)
}

func (b bench) runTargets(ctx context.Context) error {
	list := b.targets
	if list == "all" {
		list = ""
	}
	targets, err := pick(list, allTargets, targetName)
	var verdicts strings.Builder
	for i := 0; i < len(targets) && err == nil; i++ {
		var verdict string
		if verdict, err = b.runTarget(ctx, targets[i]); err != nil {
			err = fmt.Errorf("%s: %w", targets[i].name, cmp.Or(context.Cause(ctx), err))
		}
		verdicts.WriteString(verdict)
	}
	if verdicts.Len() > 0 {
		fmt.Printf("\n%d MB, %d cores. In seconds: the median of %d (least-most), and the peak memory.\n%s", b.megabytes, runtime.NumCPU(), b.runs, &verdicts)
	}
	return err
}

func (b bench) runTarget(ctx context.Context, t target) (verdict string, err error) {
	var undos []func() error
	defer func() {
		for _, undo := range undos {
			err = errors.Join(err, undo())
		}
	}()
	c, err := t.prepare(b, ctx, func(undo func() error) { undos = append(undos, undo) })
	if err != nil {
		return "", err
	}
	debug.FreeOSMemory()
	measured := make([]result, len(c.sides))
	for round := 1; round <= b.runs; round++ {
		for i, s := range c.sides {
			work, err := os.MkdirTemp(b.scratch, "run-")
			if err != nil {
				return "", err
			}
			stop := watchMemory()
			took, err := s.measure(work)
			measured[i] = measured[i].with(took, stop())
			if err = errors.Join(err, os.RemoveAll(work)); err != nil {
				return "", fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Printf("%-11s %d/%d  %-22s %8.3f s\n", t.name, round, b.runs, s.name, took.Seconds())
		}
	}
	return fmt.Sprintf("\n%s: %s\n%s", t.name, c.promise, c.judge(measured)), nil
}

func (c comparison) judge(measured []result) (text string) {
	var allowed float64
	var memory int64
	for i, s := range c.sides {
		text += fmt.Sprintf("  %-22s %s\n", s.name, measured[i].summary(nil))
		allowed, memory = allowed+s.factor*median(measured[i].times), max(memory, measured[i].memory)
	}
	outcome := map[bool]string{true: "met", false: "MISSED"}
	took := median(measured[0].times)
	text += fmt.Sprintf("  %s: %.3g of the %.3g allowed\n", outcome[took <= allowed], took, allowed)
	if c.mostMemory > 0 && memory > 0 {
		text += fmt.Sprintf("  %s: %d MB of the %d allowed\n", outcome[memory < c.mostMemory], memory/1e6, c.mostMemory/1e6)
	}
	return text
}

// clock runs a command in work, and returns how long it took.
func clock(cmd *exec.Cmd, work string) (time.Duration, error) {
	cmd.Dir = work
	cmd.Env = append(cmd.Environ(), "TMPDIR="+work)
	syscall.Sync() // or the last run's writeback would be charged to this one
	start := time.Now()
	err := quietly(cmd)
	return time.Since(start), err
}

// checked measures a command that writes w's output to "out".
func checked(w workload, want fingerprint, command func(work string) *exec.Cmd) func(string) (time.Duration, error) {
	return func(work string) (time.Duration, error) {
		took, err := clock(command(work), work)
		if err == nil {
			err = w.check(filepath.Join(work, "out"), want)
		}
		return took, err
	}
}

func (b bench) runExample(ctx context.Context, w workload, in string, want fingerprint) func(string) (time.Duration, error) {
	return cached(in, checked(w, want, func(string) *exec.Cmd { return b.howdahCommand(ctx, "", "jar", "examples", w.job, in, "out") }))
}

// cached first brings an input back into the page cache, from which another side may have pushed it.
func cached(in string, measure func(string) (time.Duration, error)) func(string) (time.Duration, error) {
	return func(work string) (time.Duration, error) {
		if err := cache(in); err != nil {
			return 0, err
		}
		return measure(work)
	}
}

func (b bench) howdahCommand(ctx context.Context, confDir string, args ...string) *exec.Cmd {
	return configured(exec.CommandContext(ctx, b.binary(), args...), confDir)
}
