package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// cachedSize is how much of a file stays in the page cache after it is written.
// Beyond that, pages are given back as they reach the disk, so that a large
// output reuses the same few and does not push out the map output that it is
// being made from.
const cachedSize = 64 << 20

// startWriteback gives only hints: a real failure shows in the final sync.
func startWriteback(file *os.File, offset, length int64) {
	fd := int(file.Fd())
	_ = unix.SyncFileRange(fd, offset, length, unix.SYNC_FILE_RANGE_WRITE)
	if offset > cachedSize {
		_ = unix.Fadvise(fd, cachedSize, offset-cachedSize, unix.FADV_DONTNEED)
	}
}
