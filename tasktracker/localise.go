package tasktracker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/cache"
	"howdah/tasktracker/disks"
)

// A job's file is copied once to each disk on which an attempt needs it, so that
// no attempt depends on a disk other than its own.
type copyKey struct {
	disk   *disks.Disk
	name   string
	cached bool
}

// A localCopy has its path, or its error, once done is closed.
type localCopy struct {
	cancel context.CancelFunc
	done   chan struct{}
	path   string
	err    error
}

// A copier makes a local copy, and returns its path.
type copier func(context.Context, store.FileSystem) (string, error)

// localiseStaged returns the path of the job's plan or program on a's disk.
func (t *Tracker) localiseStaged(ctx context.Context, a *attempt, name string, staged rpc.StagedFile) (string, error) {
	key := copyKey{disk: a.disk.Load(), name: name}
	return t.localise(ctx, a, key, staged, func(_ context.Context, files store.FileSystem) (string, error) {
		path := a.job.path(key.disk, name)
		return path, a.job.account.Do(func() error { return copyStaged(files, staged, path) })
	})
}

// linkCached puts the job's cached files in the attempt's working directory.
func (t *Tracker) linkCached(ctx context.Context, a *attempt) error {
	j := a.job
	for _, file := range j.Files.Cache {
		if !isPlainName(file.Link) {
			return fmt.Errorf("%q cannot name a link in the task's directory", file.Link)
		}
		key := copyKey{disk: a.disk.Load(), name: file.Link, cached: true}
		path, err := t.localise(ctx, a, key, file.StagedFile, func(ctx context.Context, files store.FileSystem) (string, error) {
			copies, err := key.disk.Cache()
			if err != nil {
				return "", err
			}
			path, release, err := copies.Acquire(ctx, files, cache.Holder{User: j.User, Account: j.account, Job: j.id}, file)
			if err == nil {
				j.hold(release)
			}
			return path, err
		})
		if err == nil {
			err = j.account.Do(func() error { return os.Symlink(path, filepath.Join(a.WorkDir, file.Link)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hold keeps a cached file until the job is purged.
func (j *job) hold(release func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ctx.Err() != nil {
		go release()
	} else {
		j.releases = append(j.releases, release)
	}
}

// localise waits for a copy, which it starts unless another attempt has.
func (t *Tracker) localise(ctx context.Context, a *attempt, key copyKey, staged rpc.StagedFile, copyIt copier) (string, error) {
	j := a.job
	t.awaitFile(a, staged.SHA256, "localising "+key.name)
	defer t.awaitFile(a, "", "")
	for ctx.Err() == nil {
		j.mu.Lock()
		c, earlier := j.copies[key]
		if !earlier {
			c = t.startCopy(j, key.disk, staged, copyIt)
			j.copies[key] = c
		}
		j.mu.Unlock()

		select {
		case <-c.done:
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), errNoProgress) {
				j.discard(key, c) // so that a retry does not wait for the same stuck read
			}
			continue
		}
		err := c.err
		if err == nil {
			if _, err = os.Lstat(c.path); err == nil {
				return c.path, nil
			}
		}
		j.discard(key, c)
		if !earlier && !errors.Is(err, context.Canceled) {
			return "", err
		}
	}
	return "", context.Cause(ctx)
}

func (j *job) discard(key copyKey, c *localCopy) {
	c.cancel()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.copies[key] == c {
		delete(j.copies, key)
	}
}

func (t *Tracker) awaitFile(a *attempt, sha256, status string) {
	a.beat()
	t.update(a, func(r *rpc.AttemptReport) { a.awaitedFile, r.Status = sha256, rpc.ClipStatus(status) })
}

// startCopy counts the copy's progress as that of each attempt that waits for the
// same content, since the cache makes other jobs wait for this one's copy.
func (t *Tracker) startCopy(j *job, to *disks.Disk, staged rpc.StagedFile, copyIt copier) *localCopy {
	ctx, cancel := context.WithCancel(j.ctx)
	c := &localCopy{cancel: cancel, done: make(chan struct{})}
	files := &watchedFiles{FileSystem: usersFiles{j.source, j.account}, ctx: ctx}
	j.users.Go(func() {
		defer close(c.done)
		defer cancel()
		c.path, c.err = copyIt(ctx, files)
	})
	go func() {
		for rpc.Pause(ctx, watchInterval) == nil {
			// What follows the reading, such as unpacking, depends only on the disk.
			if files.moved.Swap(false) || files.finished.Load() && !to.State().Failed() {
				t.beatAwaiting(staged.SHA256)
			}
		}
	}()
	return c
}

func (t *Tracker) beatAwaiting(sha256 string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, a := range t.attempts {
		if a.awaitedFile == sha256 {
			a.beat()
		}
	}
}

// watchedFiles notes how the reading of one file goes, and stops it with ctx.
type watchedFiles struct {
	store.FileSystem
	ctx             context.Context
	moved, finished atomic.Bool
}

func (w *watchedFiles) Open(path string, offset int64) (io.ReadCloser, error) {
	file, err := w.FileSystem.Open(path, offset)
	if err != nil {
		return nil, err
	}
	return watchedFile{file, w}, nil
}

type watchedFile struct {
	io.ReadCloser
	files *watchedFiles
}

func (w watchedFile) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	w.files.moved.Store(true)
	return n, cmp.Or(w.files.ctx.Err(), err)
}

func (w watchedFile) Close() error {
	defer w.files.finished.Store(true)
	return w.ReadCloser.Close()
}

// copyStaged renames the copy into place: one that was given up on may yet wake.
func copyStaged(files store.FileSystem, staged rpc.StagedFile, path string) error {
	from, err := files.Open(staged.Path, 0)
	if err != nil {
		return fmt.Errorf("cannot read the job's staged file: %w; every TaskTracker must see %s", err, conf.StagingDir.Name)
	}
	defer from.Close()
	to, err := os.CreateTemp(filepath.Dir(path), "copy-")
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(to, io.TeeReader(from, hash))
	err = cmp.Or(err, to.Chmod(0o700), to.Close())
	if err == nil && hex.EncodeToString(hash.Sum(nil)) != staged.SHA256 {
		err = fmt.Errorf("%s has changed since the job was submitted", staged.Path)
	}
	if err != nil {
		_ = os.Remove(to.Name()) // or it goes with the job
		return err
	}
	return os.Rename(to.Name(), path)
}
