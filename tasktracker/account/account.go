// Package account lets a TaskTracker that runs as root act as one of its users:
// in the children that it starts, and in its own work on that user's files.
package account

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// passable lets anyone reach what a directory holds, and nobody list it.
const passable = 0o711

// An Account is a Unix account. The zero Account is this process's own.
type Account struct {
	name, home string
	ids        *syscall.Credential
}

// IsOwn reports whether acting as the account takes no switch.
func (a Account) IsOwn() bool { return a.ids == nil }

// IDs returns what a child is started with, or nil for this process's own.
func (a Account) IDs() *syscall.Credential { return a.ids }

// Environment returns the variables that tell a child whose it is.
func (a Account) Environment() []string {
	if a.IsOwn() {
		return nil
	}
	return []string{"HOME=" + a.home, "USER=" + a.name, "LOGNAME=" + a.name}
}

// Do calls work with the account's rights and no others. They are its thread's,
// so work must start no process, nor leave its files to another goroutine to open.
func (a Account) Do(work func() error) error {
	if a.IsOwn() {
		return work()
	}
	return a.impersonate(work)
}

// Give makes the account the owner of an entry in a directory that only this
// process can change.
func (a Account) Give(path string) error {
	if a.IsOwn() {
		return nil
	}
	return os.Lchown(path, int(a.ids.Uid), int(a.ids.Gid))
}

// MakePrivate makes a directory that only the account can enter, unless it is
// there. What it holds is the account's to swap, so work there through Do.
func (a Account) MakePrivate(dir string) error {
	if err := MakePassable(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return a.Give(dir)
}

// MakePassable is os.MkdirAll for the directories above accounts' private ones.
// It pays no heed to the umask.
func MakePassable(dir string) error {
	err := os.Mkdir(dir, passable)
	if errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		if err = MakePassable(filepath.Dir(dir)); err == nil {
			err = os.Mkdir(dir, passable)
		}
	}
	if err != nil {
		return os.MkdirAll(dir, passable) // which knows whether it is there already
	}
	return os.Chmod(dir, passable)
}
