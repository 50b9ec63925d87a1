package proctree

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The mark is in the environment, so a process that clears that and also leaves
// its group is lost.
const markVariable = "HOWDAH_TREE="

func (t *Tree) start(cmd *exec.Cmd, start func() error) error {
	cmd.Env = append(cmd.Environ(), fmt.Sprint(markVariable, t.mark))
	return startUnmarked(start)
}

// CheckSupport fails if processes cannot be marked here. A tree is then no more
// than a process group, and its memory is not watched.
func CheckSupport() error {
	_, err := unix.SysctlRaw("kern.procargs2", os.Getpid())
	return err
}

func markOf(pid int) mark {
	words, _ := unix.SysctlRaw("kern.procargs2", pid) // another user's, or gone: no mark
	return mark(numberAfter(string(words), "\x00"+markVariable))
}

// census lists the processes that have a wanted mark, and began after since.
func census(wanted func(mark) bool, since time.Time) map[mark][]int {
	const clockSlack = time.Second
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	members := map[mark][]int{}
	for _, p := range processes {
		if pid := int(p.Proc.P_pid); time.Unix(p.Proc.P_starttime.Unix()).Add(clockSlack).After(since) {
			if m := markOf(pid); wanted(m) {
				members[m] = append(members[m], pid)
			}
		}
	}
	return members
}

// isZombie needs no look at the state: a zombie's environment cannot be read.
func isZombie(pid int) bool { return markOf(pid) == 0 }

// userOf need not look: a census has only this user's processes.
func userOf(int) int { return os.Getuid() }

func memoryBound(pid int) int64 { return memoryShare(pid) }

// memoryShare is the footprint that macOS itself holds a process to, which
// leaves out mapped files. This is proc_pid_rusage, without cgo.
func memoryShare(pid int) int64 {
	const procInfo, pidRusage, version0 = 336, 9, 0
	var usage struct {
		_         [9]uint64
		footprint int64
		_         [2]uint64
	}
	_, _, _ = syscall.Syscall6(procInfo, pidRusage, uintptr(pid), version0, 0, uintptr(unsafe.Pointer(&usage)), 0) // 0 if it is gone
	return usage.footprint
}

// A pidCursor proves nothing here.
type pidCursor struct{}

func (*pidCursor) reset()                 {}
func (*pidCursor) provesAlone(*Tree) bool { return false }
