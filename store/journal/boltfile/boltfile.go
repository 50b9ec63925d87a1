// Package boltfile has what a JobTracker's bbolt files have in common: how they
// are opened, and the check that comes first.
package boltfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Mode is the permission of a new file.
const Mode = 0o600

// ErrLocked is Check's answer for a file that is in use.
var ErrLocked = errors.New("locked by another process")

// Options returns the options for a file that must survive a crash.
func Options() *bbolt.Options {
	return &bbolt.Options{
		Timeout:      200 * time.Millisecond, // or Open waits for ever on a locked file
		FreelistType: bbolt.FreelistMapType,
		// Address space only. A writer that outgrows it waits for every reader,
		// and a snapshot reads for a long time.
		InitialMmapSize: 1 << 30,
	}
}

// Check reads a whole file without writing to it, and says in one line if it is
// locked or damaged. bbolt itself would panic later, or start an emptied file
// anew. A file that does not exist passes.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Size() == 0:
		return Damaged(path, errors.New("it is empty"))
	}
	switch err := readAll(path, info.Size()); {
	case err == nil || errors.Is(err, fs.ErrPermission):
		return err
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("%s is %w; is this JobTracker running already?", path, ErrLocked)
	default:
		return Damaged(path, err)
	}
}

// Damaged returns the error for a part of a JobTracker's state that cannot be trusted.
func Damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w); move this JobTracker's directory away to have it refilled from the other JobTrackers, or restore a backup", path, cause)
}

func readAll(path string, size int64) (err error) {
	// A bad page number leads outside the mapped file.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%.200s", fmt.Sprint(cause))
		}
	}()
	options := Options()
	options.ReadOnly = true
	db, err := bbolt.Open(path, Mode, options)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bbolt.Tx) error {
		if tx.Size() > size {
			return errors.New("it is cut short")
		}
		// Check runs on a goroutine of its own, where a fault would be fatal.
		// So every page is visited here first.
		first := tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error {
			return bucket.ForEach(func(_, _ []byte) error { return nil })
		})
		for err := range tx.Check() {
			if first == nil {
				first = err
			}
		}
		return first
	})
}
