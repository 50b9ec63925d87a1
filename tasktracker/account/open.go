package account

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

var errIrregular = errors.New("it is not a regular file")

// Open opens a regular file at a path that a task of the account may have
// tampered with. It waits for no pipe.
func (a Account) Open(path string, flags int) (file *os.File, err error) {
	err = a.Do(func() (err error) {
		if file, err = os.OpenFile(path, flags|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o600); err != nil || a.IsOwn() {
			return err
		}
		if err := checkReachable(file); err != nil {
			file.Close()
			return &fs.PathError{Op: "open", Path: path, Err: err}
		}
		return nil
	})
	return file, err
}

// checkReachable fails unless this thread can reach a file by its true name.
// Whatever a thread's ids, /proc/self takes it past any directory to all that its
// process has open, which includes other users' files.
func checkReachable(file *os.File) error {
	opened, err := file.Stat()
	if err != nil {
		return err
	} else if !opened.Mode().IsRegular() {
		return errIrregular
	}
	name, err := os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
	if errors.Is(err, fs.ErrNotExist) { // there is no /proc
		return nil
	}
	if named, err := os.Stat(name); err != nil || !os.SameFile(opened, named) || strings.HasPrefix(name, "/proc/") {
		return fs.ErrPermission
	}
	return nil
}
