// Package tasklog keeps attempts' logs: on the TaskTracker's disk, and in an
// archive on the cluster's shared storage, for when the tracker is gone.
//
// A child writes to pipes, and only the tracker opens a log's file. So no task
// can plant a link, a limit holds at every moment, a follower hears of each
// write, and an attempt that has nothing to say costs no file at all.
package tasklog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

// A Keeper has the logs of one tracker's attempts.
type Keeper struct {
	// Log hears of what could not be kept.
	Log logrus.FieldLogger
	// Archive may be nil.
	Archive *Archive

	dir       string // a host's trackers may share it
	retention time.Duration
	limit     int64 // on the bytes of each log, or 0

	mu      sync.Mutex
	running map[rpc.AttemptID]*Attempt
}

// Open returns a Keeper that works in dir, which it makes.
func Open(c *conf.Config, dir string) (*Keeper, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the directory for task logs: %w; see %s", err, conf.TaskLogDir.Name)
	}
	return &Keeper{
		dir: dir, retention: conf.TaskLogRetention.Get(c), limit: int64(conf.TaskLogLimit.Get(c)) << 10,
		running: map[rpc.AttemptID]*Attempt{},
	}, nil
}

func (k *Keeper) attemptDir(id rpc.AttemptID) string {
	return filepath.Join(k.dir, id.Task.Job.String(), id.String())
}

// Run archives logs and removes old ones until ctx ends, and then archives what
// is left. It keeps the logs of the jobs that live returns.
func (k *Keeper) Run(ctx context.Context, live func() []rpc.JobID) {
	var archiver sync.WaitGroup
	defer archiver.Wait()
	if k.Archive != nil {
		archiver.Go(func() { k.archive(ctx) })
	}
	const interval = 10 * time.Minute // well under the shortest retention
	for {
		for _, id := range live() {
			k.startRetention(id)
		}
		err := k.sweep(time.Now())
		if k.Archive != nil {
			err = errors.Join(err, k.Archive.sweep(time.Now(), k.retention))
		}
		if err != nil {
			k.Log.WithError(err).Warn("cannot remove old task logs")
		}
		if rpc.Pause(ctx, interval) != nil {
			return
		}
	}
}

// EndJob has a job's logs archived now, and expire a full period from now.
func (k *Keeper) EndJob(id rpc.JobID) {
	if k.Archive != nil {
		k.Archive.hurry()
	}
	k.startRetention(id)
}

func (k *Keeper) startRetention(id rpc.JobID) {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(k.dir, id.String()), now, now) // a job may have left none
}

// sweep removes the jobs' logs that are past their time, and nothing else.
func (k *Keeper) sweep(now time.Time) error {
	entries, err := os.ReadDir(k.dir)
	for _, entry := range entries {
		if _, notJob := rpc.ParseJobID(entry.Name()); notJob != nil {
			continue
		}
		if info, gone := entry.Info(); gone == nil && now.Sub(info.ModTime()) > k.retention {
			err = errors.Join(err, os.RemoveAll(filepath.Join(k.dir, entry.Name())))
		}
	}
	return err
}
