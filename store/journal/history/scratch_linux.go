package history

import (
	"os"

	"golang.org/x/sys/unix"
)

// openScratchFile makes the file in memory, so that a job which fills the
// scratch disk can still be recorded as having failed.
func openScratchFile(path string, _ int, _ os.FileMode) (*os.File, error) {
	fd, err := unix.MemfdCreate("history", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), path), nil
}
