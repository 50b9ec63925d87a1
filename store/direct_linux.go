package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// bypassCache turns direct writes on or off. A file system that has none refuses,
// and its writes are cached as before.
func bypassCache(file *os.File, on bool) {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
}

// PreferHugePages spares mapped memory page faults and TLB misses, where the kernel agrees.
func PreferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
