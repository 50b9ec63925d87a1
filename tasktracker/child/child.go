// Package child is the runtime of a task's process. It takes attempts from its
// TaskTracker over the umbilical, one after another, and runs them.
package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
	"howdah/tasktracker/sorting"
)

const ballastSize = 16 << 20

// FindJob returns the code of the job that a plan is for.
type FindJob func(plan *rpc.Plan, settings *conf.Config) (Job, error)

// A child holds what outlives an attempt.
type child struct {
	tracker *rpc.Parent
	findJob FindJob

	// These are set by the first attempt.
	files store.FileSystem
	plan  *rpc.Plan
	conf  *conf.Config
	job   Job

	running   *Task
	sorter    *sorting.Sorter // kept from one map to the next
	syslog    *os.File
	heapLimit int
}

// Run serves attempts until the tracker ends the process, or is gone.
// It does not return.
func Run(tracker *rpc.Parent, findJob FindJob) {
	go func() {
		tracker.AwaitEnd()
		die()
	}()

	// Input passes through the heap in chunks, while little on it stays alive. This
	// memory is never touched; it makes the collector wait that much longer.
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)

	ctx := context.Background()
	c := &child{tracker: tracker, findJob: findJob, syslog: os.NewFile(rpc.SystemLogFD, rpc.SystemLog)}
	syscall.CloseOnExec(rpc.SystemLogFD)
	var result rpc.TaskResult
	for {
		assignment, err := rpc.GetTask.Call(ctx, tracker, result)
		if rpc.CodeOf(err) == rpc.Unavailable { // the tracker is done with the child, or gone
			die()
		}
		if err == nil && c.files == nil {
			c.files, err = mount.ForJob(assignment.Storage)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "cannot take a task:", err)
			die()
		}
		assignment.Storage = nil // the job's code has no use for the credentials themselves
		result = (&attempt{child: c, Task: Task{Assignment: assignment, parent: tracker}}).run(ctx)
	}
}

// die ends the process group that the child leads, so that whatever a task
// started does not run on as an orphan.
func die() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}

// enter moves the process to an attempt's working directory.
func enter(a rpc.Assignment) error {
	return errors.Join(os.Chdir(a.WorkDir), os.Setenv("TMPDIR", a.WorkDir))
}

func (c *child) logf(format string, args ...any) {
	line := fmt.Appendf(time.Now().AppendFormat(nil, rpc.SystemLogTime), format, args...)
	_, _ = c.syslog.Write(append(line, '\n')) // it fails only if the tracker is gone
}

func (c *child) loadPlan(path string) error {
	if c.plan != nil {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	c.plan = new(rpc.Plan)
	if err := gob.NewDecoder(file).Decode(c.plan); err != nil {
		return fmt.Errorf("cannot read the job's plan: %w", err)
	}
	if c.conf, err = conf.FromValues(c.plan.Conf); err != nil {
		return err
	}
	if err := exportNameServices(c.conf, filepath.Dir(path)); err != nil {
		return err
	}
	c.job, err = c.findJob(c.plan, c.conf)
	return err
}
