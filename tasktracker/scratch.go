package tasktracker

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"howdah/tasktracker/disks"
)

const (
	workDirName = "work"
	scratchMode = os.ModeDir | 0o700
)

// A scratch is an attempt's two directories. They are stamped with a time in the
// past, which any change to their entries replaces.
type scratch struct {
	dir   string
	stamp time.Time
}

// makeScratch gives an attempt its directories. It renames an earlier attempt's if
// it can, which costs a brief task far less than making and removing them.
func (a *attempt) makeScratch() error {
	j, disk := a.job, a.disk.Load()
	a.ScratchDir = j.path(disk, a.Attempt.String())
	a.WorkDir = filepath.Join(a.ScratchDir, workDirName)
	if spare, ok := j.takeSpare(disk); ok && syscall.Rename(spare.dir, a.ScratchDir) == nil {
		a.scratchStamp = spare.stamp
		return nil
	}
	if err := j.makeDir(disk, a.WorkDir); err != nil {
		return err
	}
	stamp := time.Now().Add(-time.Minute).Truncate(time.Minute)
	a.scratchStamp = stamp
	_ = j.account.Do(func() error { // if it fails, they are not used again
		return errors.Join(os.Chtimes(a.ScratchDir, stamp, stamp), os.Chtimes(a.WorkDir, stamp, stamp))
	})
	return nil
}

func (j *job) takeSpare(on *disks.Disk) (spare scratch, ok bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	spares := j.spareScratch[on]
	if len(spares) == 0 {
		return spare, false
	}
	j.spareScratch[on] = spares[1:]
	return spares[0], true
}

// spareScratch keeps an attempt's directories for the next, if they are untouched.
func (a *attempt) spareScratch() bool {
	for _, dir := range []string{a.ScratchDir, a.WorkDir} {
		if info, err := os.Lstat(dir); err != nil || info.Mode() != scratchMode || !info.ModTime().Equal(a.scratchStamp) {
			return false
		}
	}
	j, disk := a.job, a.disk.Load()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.spareScratch[disk] = append(j.spareScratch[disk], scratch{a.ScratchDir, a.scratchStamp})
	return true
}
