package proctree

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// The mark is a resource limit that Linux keeps and does not enforce. Unlike the
// environment it survives `env -i`, and one system call reads it.
const markResource = unix.RLIMIT_LOCKS

func (t *Tree) start(cmd *exec.Cmd, start func() error) (err error) {
	if t.owner.cgroup != "" {
		var dir *os.File
		if t.cgroup, dir, err = t.owner.cgroup.newChild(t.mark); err != nil {
			return err
		}
		defer dir.Close()
		cmd.SysProcAttr.UseCgroupFD, cmd.SysProcAttr.CgroupFD = true, int(dir.Fd())
	}
	if cmd.SysProcAttr.Credential != nil {
		err = t.bequeathMark(start)
	} else if err = startUnmarked(start); err == nil {
		t.markStarted(cmd.Process.Pid)
	}
	if err != nil && t.cgroup != "" {
		t.cgroup.remove()
	}
	return err
}

// bequeathMark is for another account's process. Even root may neither set nor get
// its limits without CAP_SYS_RESOURCE, which containers withhold.
func (t *Tree) bequeathMark(start func() error) error {
	forking.Lock()
	defer forking.Unlock()
	const self = 0
	defer setMark(self, markOf(self))
	setMark(self, t.mark)
	return start()
}

func (t *Tree) markStarted(root int) {
	setMark(root, t.mark)
	// A script may have been quick enough to fork before that.
	for pid, last := root+1, lastPID(); pid <= last; pid++ {
		if group, _ := unix.Getpgid(pid); group == root && markOf(pid) != t.mark {
			setMark(pid, t.mark)
			last = max(last, lastPID())
		}
	}
}

// setMark can fail only on the dead, unless CheckSupport fails.
func setMark(pid int, m mark) {
	_ = unix.Prlimit(pid, markResource, &unix.Rlimit{Cur: uint64(m), Max: unix.RLIM_INFINITY}, nil)
}

// CheckSupport fails if processes cannot be marked here. A tree is then no more
// than a process group, and its memory is not watched.
func CheckSupport() error {
	var limit unix.Rlimit
	err := unix.Getrlimit(markResource, &limit)
	if err == nil && limit.Max != unix.RLIM_INFINITY {
		return fmt.Errorf("the hard limit on file locks (ulimit -Hx) is %d; make it unlimited", limit.Max)
	}
	if err == nil {
		_, err = os.Stat("/proc/self/statm")
	}
	return err
}

func markOf(pid int) mark {
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, markResource, nil, &limit); errors.Is(err, unix.EPERM) && os.Getuid() == 0 {
		return mark(numberAfter(string(readProc(pid, "limits")), "\nMax file locks"))
	}
	return mark(limit.Cur) // another user's, or gone: no mark
}

// census lists the processes that have a wanted mark.
func census(wanted func(mark) bool, _ time.Time) map[mark][]int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0) // what could be read is still of use
	members := map[mark][]int{}
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if m := markOf(pid); wanted(m) {
				members[m] = append(members[m], pid)
			}
		}
	}
	return members
}

// readProc returns nothing for a process that is gone.
func readProc(pid int, name string) []byte {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return content
}

func isZombie(pid int) bool {
	stat := readProc(pid, "stat")
	// The state follows the command's name, in which anything may stand.
	return len(stat) == 0 || bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}

// userOf returns the real id, which a setuid program leaves as it was.
func userOf(pid int) int { return int(numberAfter(string(readProc(pid, "status")), "\nUid:")) }

// memoryBound is at least memoryShare, and costs next to nothing.
func memoryBound(pid int) int64 {
	var size, resident int64
	_, _ = fmt.Sscan(string(readProc(pid, "statm")), &size, &resident)
	return resident * int64(os.Getpagesize())
}

// memoryShare divides each page among the processes that share it. It leaves out
// mapped files, which the kernel can drop, if the kernel tells them apart.
func memoryShare(pid int) int64 {
	rollup := string(readProc(pid, "smaps_rollup"))
	if rollup == "" { // another account's takes CAP_SYS_PTRACE
		return memoryBound(pid)
	}
	return (numberAfter(rollup, "\nPss:") - numberAfter(rollup, "\nPss_File:")) << 10
}

// A pidCursor spares short tasks a census. Linux gives out ids in order, so all
// that was started in a short while has one of a few.
type pidCursor struct {
	last int
	at   time.Time
}

func (c *pidCursor) reset() { c.last, c.at = lastPID(), time.Now() }

// provesAlone reports whether the tree is known to have gained no process since
// the last call, or reset.
func (c *pidCursor) provesAlone(t *Tree) bool {
	const mostIDs, shortWhile = 256, 250 * time.Millisecond // too short for ids to wrap around
	if c.last == 0 || time.Since(c.at) > shortWhile {
		return false
	}
	for first := c.last; ; {
		from := c.last
		if c.reset(); c.last < from || c.last > first+mostIDs {
			return false
		} else if c.last == from {
			return true
		}
		for pid := from + 1; pid <= c.last; pid++ {
			if t.owns(markOf(pid)) && !isThreadOf(t.root, pid) {
				return false
			}
		}
	}
}

func isThreadOf(process, id int) bool { return unix.Tgkill(process, id, 0) == nil }

// lastPIDFile stays open, as it is read after every task.
var lastPIDFile = sync.OnceValue(func() int {
	fd, _ := unix.Open("/proc/sys/kernel/ns_last_pid", unix.O_RDONLY|unix.O_CLOEXEC, 0) // -1 fails each read
	return fd
})

// lastPID returns 0 if the system does not tell.
func lastPID() int {
	var text [16]byte
	n, _ := unix.Pread(lastPIDFile(), text[:], 0)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text[:max(n, 0)])))
	return pid
}
