package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/account"
)

const readAndRun fs.FileMode = 0o555

// longAgo dates a file that brings no date, so that even a write within the
// clock tick of its making shows.
var longAgo = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A localCopy is a fetched file, alone in a directory that is never used again.
type localCopy struct {
	dir, path string
	survey
}

// A survey sums up a directory tree.
type survey struct {
	size int64
	// digest covers each file's change time, which not even root can set.
	digest [sha256.Size]byte
}

func (c localCopy) intact() bool {
	now, err := surveyTree(c.dir)
	return err == nil && now == c.survey
}

func surveyTree(dir string) (survey, error) {
	var s survey
	hash := sha256.New()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err == nil {
			err = unix.Lstat(path, &stat)
		}
		s.size += stat.Size
		fmt.Fprintf(hash, "%q %d %d %d %d %d\n", path, stat.Ino, stat.Mode, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
		return err
	})
	hash.Sum(s.digest[:0])
	return s, err
}

// fetch makes a copy of f in a new directory under parent. No task can enter that
// until the copy is whole, and the files stay the tracker's, so that none can change
// what another user runs.
func fetch(ctx context.Context, files store.FileSystem, as account.Account, f rpc.CachedFile, parent string) (c localCopy, err error) {
	if c.dir, err = os.MkdirTemp(parent, ""); err != nil {
		return c, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, RemoveAll(c.dir))
		}
	}()
	c.path = filepath.Join(c.dir, "file"+filepath.Ext(f.Link))
	if err := download(ctx, files, f.StagedFile, c.path); err != nil {
		return c, err
	}
	if f.Archive != "" {
		archive := c.path
		c.path = filepath.Join(c.dir, "unpacked")
		if err := errors.Join(unpack(ctx, archive, f.Archive, c.path), os.Remove(archive)); err != nil {
			return c, err
		}
		if err := chmodDirs(c.path, readAndRun); err != nil {
			return c, err
		}
	}
	if f.Visibility == rpc.Public {
		err = os.Chmod(c.dir, readAndRun)
	} else if err = os.Chmod(c.dir, readAndRun&0o700); err == nil {
		err = as.Give(c.dir)
	}
	if err != nil {
		return c, err
	}
	c.survey, err = surveyTree(c.dir)
	return c, err
}

func download(ctx context.Context, files store.FileSystem, staged rpc.StagedFile, path string) error {
	from, err := files.Open(staged.Path, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := fill(ctx, to, io.TeeReader(from, hash), readAndRun); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != staged.SHA256 {
		return fmt.Errorf("%s has changed since the job was submitted", staged.Path)
	}
	return os.Chtimes(path, longAgo, longAgo)
}

// fill writes a new file, and closes it.
func fill(ctx context.Context, file *os.File, content io.Reader, perm fs.FileMode) error {
	const bytesBetweenChecks = 4 << 20
	var err error
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(file, content, bytesBetweenChecks)
		}
	}
	if errors.Is(err, io.EOF) {
		err = file.Chmod(perm)
	}
	return errors.Join(err, file.Close())
}

// RemoveAll is os.RemoveAll for a tree that may hold a cache, whose directories
// are read-only.
func RemoveAll(dir string) error {
	// Root needs no change of mode, and a task could swap a link in for one.
	if err := os.RemoveAll(dir); err == nil || os.Geteuid() == 0 {
		return err
	}
	_ = chmodDirs(dir, 0o700) // if this matters, the removal fails too
	return os.RemoveAll(dir)
}

// chmodDirs changes dir and the directories below it, and follows no link.
func chmodDirs(dir string, perm fs.FileMode) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, perm)
	})
}
