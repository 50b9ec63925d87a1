package streaming

import (
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// resize asks for a pipe's size, unless that is 0, and returns what it has.
func resize(fd, size int) (capacity int) {
	if size > 0 {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size) // a small pipe is only slower
	}
	capacity, _ = unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0) // 0 means no naps
	return capacity
}

// queuedBytes returns how much waits in a pipe.
func queuedBytes(pipe *os.File) int {
	queued, _ := unix.IoctlGetUint32(int(pipe.Fd()), unix.TIOCINQ) // fails only on a bad argument
	return int(queued)
}

// Splice lends the pipe a file's cached pages, where a write would copy them into
// new ones. It leaves to Write whatever it fails on, for any reason.
func (in *inlet) Splice(file *os.File, offset int64, size int) (moved int) {
	for moved < size && !in.abandoned.Load() {
		n, err := unix.Splice(int(file.Fd()), &offset, in.fd, nil, size-moved, unix.SPLICE_F_NONBLOCK)
		if moved += in.advance(int(n)); mustWait(err) {
			in.wait(unix.POLLOUT)
		} else if n <= 0 {
			break
		}
	}
	return moved
}

// takeTurns makes this process and its commands batch work, which does not push a
// running process off its core when it wakes. The two ends of a pipe then move all
// that it holds at each turn, and change turns less than half as often.
var takeTurns = sync.OnceFunc(func() {
	if now, err := unix.SchedGetAttr(0, 0); err == nil && now.Policy == unix.SCHED_NORMAL {
		var priority int32
		_, _, _ = syscall.AllThreadsSyscall(unix.SYS_SCHED_SETSCHEDULER, 0, unix.SCHED_BATCH, uintptr(unsafe.Pointer(&priority))) // without it they are only slower
	}
})
