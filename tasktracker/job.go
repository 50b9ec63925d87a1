package tasktracker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/account"
	"howdah/tasktracker/disks"
)

// A job is what the tracker holds of one, from its first attempt here until the
// JobTracker retires it.
type job struct {
	rpc.JobBrief
	id rpc.JobID
	// dirName is new in each incarnation, as the last one's files may be slow to go.
	dirName string
	storage jobStorage
	source  store.FileSystem // of what is localised

	// admission sets one of these, before any attempt does anything else.
	admission sync.Once
	account   account.Account
	declined  error

	// ctx ends when the job is purged, and with it the job's attempts and children.
	ctx    context.Context
	cancel context.CancelFunc
	users  sync.WaitGroup // of its files

	mu           sync.Mutex
	copies       map[copyKey]*localCopy
	releases     []func() // of cached files
	usedDisks    []*disks.Disk
	sharedDisk   *disks.Disk
	spareScratch map[*disks.Disk][]scratch

	// These are under Tracker.mu.
	outputs   map[rpc.AttemptID]mapOutput
	cleanedUp bool // its cleanup task succeeded here
}

// A mapOutput is the file that a finished map left.
type mapOutput struct {
	disk  *disks.Disk
	index []rpc.Extent
}

// A heldSegment is a part of one, and the account with whose rights it is read.
type heldSegment struct {
	rpc.Segment
	owner account.Account
}

func (j *job) path(on *disks.Disk, name string) string {
	return filepath.Join(on.JobDir(j.dirName), name)
}

// makeDir makes a directory below the job's own on a disk, which is its account's.
func (j *job) makeDir(on *disks.Disk, dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := j.account.MakePrivate(on.JobDir(j.dirName)); err != nil {
		return err
	}
	return j.account.Do(func() error { return os.MkdirAll(dir, 0o700) })
}

func (j *job) outputPath(on *disks.Disk, id rpc.AttemptID) string {
	return j.path(on, id.String()+".out")
}

func (j *job) use(d *disks.Disk) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !slices.Contains(j.usedDisks, d) {
		j.usedDisks = append(j.usedDisks, d)
	}
}

// sharedDir makes the directory that the job's tasks share. It moves to the
// attempt's own disk, empty, if the one that had it has failed.
func (j *job) sharedDir(own *disks.Disk) (string, error) {
	for {
		j.mu.Lock()
		if j.sharedDisk == nil || j.sharedDisk.State().Failed() {
			j.sharedDisk = own
		}
		on := j.sharedDisk
		j.mu.Unlock()
		dir := j.path(on, "shared")
		if err := j.makeDir(on, dir); err == nil || on == own || !on.Check().Failed() {
			return dir, err
		}
	}
}

// jobOf returns the job of a launch. The caller holds t.mu.
func (t *Tracker) jobOf(ctx context.Context, launch rpc.Launch) *job {
	id := launch.Attempt.Task.Job
	j, ok := t.jobs[id]
	if !ok {
		j = &job{
			JobBrief: *launch.Job, id: id, dirName: fmt.Sprintf("%s.%d", id, t.lives), storage: t.storageOf(*launch.Job),
			copies: map[copyKey]*localCopy{}, outputs: map[rpc.AttemptID]mapOutput{}, spareScratch: map[*disks.Disk][]scratch{},
		}
		j.source = j.storage.files
		j.ctx, j.cancel = context.WithCancel(ctx)
		t.jobs[id] = j
	}
	return j
}

// purge ends all that a job has here. If it has not retired, it goes on
// elsewhere, and needs its staged files. The caller holds t.mu.
func (t *Tracker) purge(id rpc.JobID, retired bool) {
	j, ok := t.jobs[id]
	if !ok {
		return
	}
	delete(t.jobs, id)
	t.idle = slices.DeleteFunc(t.idle, func(p *process) bool { return p.job == j })
	j.cancel()
	unstage := retired && j.cleanedUp
	done := make(chan struct{})
	t.purging[j] = done
	go func() {
		defer close(done)
		awaitWithGrace(j.users.Wait)
		t.removeFiles(j, unstage)
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.purging, j)
	}()
}

// removeFiles lets no disk hold up another.
func (t *Tracker) removeFiles(j *job, unstage bool) {
	var removals sync.WaitGroup
	defer removals.Wait()
	remove := func(what string, remove func() error) {
		removals.Go(func() {
			if err := remove(); err != nil {
				t.log.WithError(err).WithField("job", j.id).Warnf("cannot remove the job's %s", what)
			}
		})
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, d := range j.usedDisks {
		remove("files", func() error { return d.Remove(d.JobDir(j.dirName)) })
	}
	for _, release := range j.releases {
		removals.Go(release)
	}
	remove("staged files and tokens", func() error { return j.leaveStorage(unstage) })
	removals.Go(func() { t.logs.EndJob(j.id) })
}

// mapOutput locates one partition of the output of a map that ran here, if that
// is still whole.
func (t *Tracker) mapOutput(id rpc.AttemptID, partition int) (heldSegment, bool) {
	var output mapOutput
	t.mu.Lock()
	j, ok := t.jobs[id.Task.Job]
	if ok {
		output = j.outputs[id]
	}
	t.mu.Unlock()
	if partition < 0 || partition >= len(output.index) || output.disk.State().Failed() {
		return heldSegment{}, false
	}
	segment := rpc.Segment{Path: j.outputPath(output.disk, id), Extent: output.index[partition]}
	// The index is a task's word, and may say anything.
	if info, err := os.Lstat(segment.Path); err != nil || !info.Mode().IsRegular() ||
		segment.Offset < 0 || segment.Length < 0 || info.Size()-segment.Offset < segment.Length {
		return heldSegment{}, false
	}
	return heldSegment{segment, j.account}, true
}

func (t *Tracker) forgetOutput(id rpc.AttemptID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j, ok := t.jobs[id.Task.Job]; ok {
		delete(j.outputs, id)
	}
}
