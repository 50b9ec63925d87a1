package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"howdah/conf"
)

const (
	scratchPrefix = "howdah-embedded-"
	// lockedMark is made once a directory is locked. With it and no lock, a
	// directory is known to be that of a process which was killed.
	lockedMark = "locked"
)

// A scratchDir holds all the files of one embedded cluster.
type scratchDir struct {
	path string
	lock *os.File
}

// newScratchDir also removes those that earlier runs could not.
func newScratchDir(c *conf.Config) (*scratchDir, error) {
	parent := os.TempDir()
	if conf.LocalDir.IsSet(c) {
		parent = conf.LocalDir.Get(c)
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return nil, err
		}
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	removeAbandoned(parent)

	path, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	dir, err := lockScratchDir(path)
	if err != nil {
		// Not every file system has locks. This one is just never seen as abandoned.
		return &scratchDir{path: path}, nil
	}
	_ = os.WriteFile(filepath.Join(path, lockedMark), nil, 0o600) // likewise
	return dir, nil
}

func lockScratchDir(path string) (*scratchDir, error) {
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		return nil, err
	}
	return &scratchDir{path, lock}, nil
}

// removeAbandoned does what it can: another user's directories stay, for one.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if _, err := os.Stat(filepath.Join(path, lockedMark)); err != nil {
			continue
		}
		if dir, err := lockScratchDir(path); err == nil {
			_ = dir.remove()
		}
	}
}

func (d *scratchDir) remove() error {
	defer d.lock.Close()
	return os.RemoveAll(d.path)
}
