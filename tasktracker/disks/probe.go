package disks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/account"
	"howdah/tasktracker/cache"
)

const (
	// hangLimit is far more than a busy disk takes over one small write.
	hangLimit = time.Minute
	// checkPatience is how long Check waits for a fresh state.
	checkPatience = 2 * time.Second
	// recheckInterval is for a disk that is left out.
	recheckInterval = time.Second
	// The reserve, unless one is set, is the less of these.
	usualReserve, reserveFraction = 64 << 20, 20
)

var (
	errUnswept = errors.New("it is still being swept")
	errHung    = fmt.Errorf("it has not finished a small write in %v", hangLimit)
)

// watch has one probe under way at most, however long that hangs.
func (d *Disk) watch(ctx context.Context) {
	for {
		select {
		case <-d.probing:
		case <-time.After(hangLimit):
			d.record(State{Fault: errHung}, false)
			continue
		case <-ctx.Done():
			return
		}
		for waited := time.Duration(0); waited == 0 || waited < d.set.interval && d.State().Fault == nil; {
			step := min(d.set.interval, recheckInterval)
			if rpc.Pause(ctx, step) != nil {
				return
			}
			waited += step
		}
		d.probing = d.startProbe(true)
	}
}

// Check probes the disk now, unless it has failed already.
func (d *Disk) Check() State {
	if !d.State().Failed() {
		select {
		case <-d.startProbe(true):
		case <-time.After(checkPatience):
		}
	}
	return d.State()
}

func (d *Disk) startProbe(sync bool) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := d.sweep()
		if err == nil {
			err = d.tryWrite(sync)
		}
		// A lack of descriptors says nothing of the disk.
		if !errors.Is(err, syscall.EMFILE) && !errors.Is(err, syscall.ENFILE) {
			d.record(d.assess(err))
		}
	}()
	return done
}

// sweep removes all that an earlier tracker left, or else this one's leftovers.
func (d *Disk) sweep() error {
	d.set.mu.Lock()
	swept, leftovers := d.swept, d.leftovers
	d.leftovers = nil
	d.set.mu.Unlock()
	for _, path := range leftovers {
		_ = d.Remove(path) // which remembers it again
	}
	if swept {
		return nil
	}
	err := cmp.Or(cache.RemoveAll(filepath.Join(d.Dir, jobsDir)), d.DropCache())
	d.set.mu.Lock()
	defer d.set.mu.Unlock()
	d.swept = err == nil
	return err
}

func (d *Disk) tryWrite(sync bool) error {
	if err := account.MakePassable(filepath.Join(d.Dir, jobsDir)); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(d.Dir, probeFile), os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // a probe beside this one may have been first
	if _, err = file.Write(make([]byte, 4096)); err == nil && sync {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// assess also says whether the tracker's own files are what fills the disk.
func (d *Disk) assess(writeErr error) (state State, clogged bool) {
	if writeErr != nil && !errors.Is(writeErr, syscall.ENOSPC) && !errors.Is(writeErr, syscall.EDQUOT) {
		return State{Fault: writeErr}, false
	}
	var stat syscall.Statfs_t
	if err := syscall.Statfs(d.Dir, &stat); err != nil {
		return State{Fault: cmp.Or(writeErr, err)}, false
	}
	blockSize := uint64(stat.Bsize)
	state = State{Fault: writeErr, Free: int64(stat.Bavail * blockSize), Size: int64(stat.Blocks * blockSize)}
	reserve := d.set.reserve
	if reserve < 0 {
		reserve = min(usualReserve, state.Size/reserveFraction)
	}
	if state.Fault == nil && state.Free < reserve {
		state.Fault = fmt.Errorf("it is full, with %d bytes free where %s wants %d", state.Free, conf.DiskReserve.Name, reserve)
	}
	state.Full = state.Fault != nil
	return state, state.Full && d.holds(max(reserve-state.Free, 1))
}

// holds reports whether the tracker's files on the disk come to so many bytes.
func (d *Disk) holds(bytes int64) bool {
	for _, dir := range []string{jobsDir, cacheDir} {
		_ = filepath.Walk(filepath.Join(d.Dir, dir), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				bytes -= info.Size()
			}
			if bytes <= 0 {
				return fs.SkipAll
			}
			return nil // files come and go meanwhile
		})
	}
	return bytes <= 0
}

func (d *Disk) record(state State, clogged bool) {
	d.set.mu.Lock()
	before, changed := d.state, d.set.changed
	d.state = state
	if !clogged {
		d.cloggedSince = time.Time{}
	} else if d.cloggedSince.IsZero() {
		d.cloggedSince = time.Now()
	}
	d.set.mu.Unlock()
	if (before.Fault == nil) != (state.Fault == nil) {
		changed()
	}
}
