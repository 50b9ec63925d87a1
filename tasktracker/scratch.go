package tasktracker

import (
	"os"
	"path/filepath"

	"howdah/tasktracker/disks"
)

const (
	workDirName = "work"
	scratchMode = os.ModeDir | 0o700
)

// makeScratch gives an attempt its directories. It renames an earlier attempt's if
// it can, which costs a brief task far less than making and removing them.
func (a *attempt) makeScratch() error {
	j, disk := a.job, a.disk.Load()
	a.ScratchDir = j.path(disk, a.Attempt.String())
	a.WorkDir = filepath.Join(a.ScratchDir, workDirName)
	if spare, ok := j.takeSpare(disk); ok && os.Rename(spare, a.ScratchDir) == nil {
		return nil
	}
	return j.makeDir(disk, a.WorkDir)
}

func (j *job) takeSpare(on *disks.Disk) (dir string, ok bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	spares := j.spareScratch[on]
	if len(spares) == 0 {
		return "", false
	}
	j.spareScratch[on] = spares[1:]
	return spares[0], true
}

// spareScratch keeps an attempt's directories for the next, if they are as new.
func (a *attempt) spareScratch() bool {
	if !holdsOnly(a.ScratchDir, 1) || !holdsOnly(a.WorkDir, 0) {
		return false
	}
	j, disk := a.job, a.disk.Load()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.spareScratch[disk] = append(j.spareScratch[disk], a.ScratchDir)
	return true
}

func holdsOnly(dir string, entries int) bool {
	if info, err := os.Lstat(dir); err != nil || info.Mode() != scratchMode {
		return false
	}
	found, err := os.ReadDir(dir)
	return err == nil && len(found) == entries
}
