package disks

import (
	"errors"
	"path/filepath"
	"sync"
	"time"

	"howdah/tasktracker/account"
	"howdah/tasktracker/cache"
)

// What a tracker keeps in a disk's directory. It touches nothing else there.
const (
	jobsDir   = "jobs"
	cacheDir  = "cache"
	probeFile = "probe"
)

var errBenched = errors.New("a task has just run out of space there")

// A Disk is one scratch directory.
type Disk struct {
	Dir string
	set *Set

	probing <-chan struct{} // the latest probe of Open or watch

	// These are under Set.mu.
	state        State
	swept        bool
	users        int
	lastPick     uint64
	benchedUntil time.Time
	cloggedSince time.Time // if it is full, and would not be without the tracker's files
	leftovers    []string  // that could not be removed

	opening sync.Mutex
	cache   *cache.Cache
}

// A State is what the latest probe of a disk found.
type State struct {
	// Fault is nil if the disk is fit for use.
	Fault error
	// Full says that the fault is only a lack of room.
	Full       bool
	Free, Size int64
}

// Failed reports whether even what is on the disk is not to be relied on.
func (s State) Failed() bool { return s.Fault != nil && !s.Full }

// A rank orders disks, the best first.
type rank int

const (
	usable rank = iota
	benched
	full
	failed
)

// rank needs Set.mu.
func (d *Disk) rank() rank {
	switch {
	case d.state.Failed():
		return failed
	case d.state.Full:
		return full
	case time.Now().Before(d.benchedUntil):
		return benched
	}
	return usable
}

// State does not touch the disk.
func (d *Disk) State() State {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	return d.state
}

// Done undoes Pick.
func (d *Disk) Done() {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	d.users--
}

// Bench makes the disk a last resort for a moment.
func (d *Disk) Bench() {
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	d.benchedUntil = time.Now().Add(benchTime)
}

// JobDir returns the path for one job's files.
func (d *Disk) JobDir(name string) string { return filepath.Join(d.Dir, jobsDir, name) }

// Remove deletes a tree on the disk. If it fails, it is tried again once the disk
// is found to work.
func (d *Disk) Remove(path string) error {
	err := cache.RemoveAll(path)
	if err != nil {
		d.set.mu.Lock()
		defer d.set.mu.Unlock()
		d.leftovers = append(d.leftovers, path)
	}
	return err
}

// Cache returns the disk's part of the distributed cache.
func (d *Disk) Cache() (_ *cache.Cache, err error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	dir := filepath.Join(d.Dir, cacheDir)
	if d.cache == nil {
		d.cache, err = cache.Open(dir, d.set.cacheLimit)
		return d.cache, err
	}
	return d.cache, account.MakePassable(dir) // the disk may have been replaced
}

// DropCache removes the cached files of a tracker that is stopping.
func (d *Disk) DropCache() error { return cache.RemoveAll(filepath.Join(d.Dir, cacheDir)) }
