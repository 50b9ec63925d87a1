// Package proctree keeps hold of a process and all that it starts.
//
// The first process of a Tree is given a mark that its descendants inherit,
// whatever becomes of their parent, group or session. The mark also says whose
// tree it is, so a new life of that owner finds the orphans of the last one with
// no record of process ids, which may by then be strangers'.
package proctree

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// killPatience is how long a killed process may take to go. One that is
	// stuck in the kernel goes when it wakes.
	killPatience = 3 * time.Second
	// censusLife lets all the trees that are watched share one look at the system.
	censusLife = 450 * time.Millisecond
	serialBits = 24
)

// A mark is an owner's number, and then serialBits that tell its trees apart.
type mark uint64

// An Owner starts trees.
type Owner struct {
	number mark
	serial atomic.Uint64
	cgroup cgroup // that holds a cgroup for each tree, if there is one

	mu      sync.Mutex
	members map[mark][]int
	counted time.Time
}

// NewOwner returns the owner of a name, which nothing else on the machine may
// be using.
func NewOwner(name string) *Owner {
	sum := sha256.Sum256([]byte(name))
	// Between 1<<62 and 1<<63: far above any real limit, and below "unlimited".
	return &Owner{number: mark(binary.BigEndian.Uint64(sum[:])>>2|1<<62) >> serialBits}
}

// EndOrphans kills all that was started under the owner's name, and returns how
// many processes that was.
func (o *Owner) EndOrphans() int {
	found, _ := killAll(o.owns, time.Time{})
	return found
}

func (o *Owner) owns(m mark) bool { return m>>serialBits == o.number }

func (o *Owner) recentMembers(of mark) []int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Since(o.counted) > censusLife {
		o.members, o.counted = census(o.owns, time.Time{}), time.Now()
	}
	return o.members[of]
}

// A Tree is a process and its descendants.
type Tree struct {
	owner   *Owner
	mark    mark
	root    int
	uid     int
	born    time.Time
	cgroup  cgroup
	newPIDs pidCursor

	limit    atomic.Int64
	killedAt atomic.Int64
}

// Start prepares cmd to begin a tree, and calls start, which must start it.
func (o *Owner) Start(cmd *exec.Cmd, start func() error) (*Tree, error) {
	t := &Tree{owner: o, mark: o.number<<serialBits | mark(o.serial.Add(1)%(1<<serialBits)), born: time.Now()}
	t.newPIDs.reset()
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	// In a session of its own, another account's process cannot type at this one's terminal.
	foreign := cmd.SysProcAttr.Credential != nil
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = foreign, !foreign
	if t.uid = os.Getuid(); foreign {
		t.uid = int(cmd.SysProcAttr.Credential.Uid)
	}
	if err := t.start(cmd, start); err != nil {
		return nil, err
	}
	t.root = cmd.Process.Pid
	return t, nil
}

// forking is locked while this process bears a mark, for one child to inherit.
var forking sync.RWMutex

func startUnmarked(start func() error) error {
	forking.RLock()
	defer forking.RUnlock()
	return start()
}

// Output runs a brief command that belongs to no tree, and returns what it prints.
// In a process that starts other accounts' trees, one started any other way might
// inherit a mark, and be killed with its tree.
func Output(cmd *exec.Cmd) (string, error) {
	var said strings.Builder
	cmd.Stdout = &said
	err := startUnmarked(cmd.Start)
	if err == nil {
		err = cmd.Wait()
	}
	return said.String(), err
}

func (t *Tree) owns(m mark) bool { return m == t.mark }

// HasOthers reports whether any process but the first is alive. Once it has said
// so, it must not be asked again.
func (t *Tree) HasOthers() bool {
	if t.newPIDs.provesAlone(t) {
		return false
	}
	t.newPIDs.reset()
	for _, pid := range census(t.owns, t.born)[t.mark] {
		if pid != t.root && !isZombie(pid) {
			return true
		}
	}
	return false
}

// Kill ends the tree, and reports whether all of it went in good time.
func (t *Tree) Kill() bool {
	_ = syscall.Kill(-t.root, syscall.SIGKILL) // the group may be gone already
	_, gone := killAll(t.owns, t.born)
	if t.cgroup != "" {
		t.killedAt.Store(t.cgroup.killedAt())
		t.cgroup.remove()
	}
	return gone
}

// killAll goes round until it finds nothing, as its victims may be forking.
func killAll(wanted func(mark) bool, since time.Time) (found int, gone bool) {
	seen := map[int]bool{}
	pause := time.Millisecond
	for deadline := time.Now().Add(killPatience); time.Now().Before(deadline); pause = min(2*pause, censusLife) {
		gone = true
		for _, pids := range census(wanted, since) {
			for _, pid := range pids {
				// Even a zombie: that is also how a process looks whose first thread has ended.
				killMarked(pid, wanted)
				if !seen[pid] || !isZombie(pid) {
					gone = false
				}
				seen[pid] = true
			}
		}
		if gone {
			break
		}
		time.Sleep(pause)
	}
	return len(seen), gone
}

// killMarked takes a handle on the process before it checks the mark, so that
// where the system has handles, a reused id cannot be hit.
func killMarked(pid int, wanted func(mark) bool) {
	if process, err := os.FindProcess(pid); err == nil {
		if wanted(markOf(pid)) {
			_ = process.Kill() // the next round sees if it worked
		}
		_ = process.Release()
	}
}

// LimitMemory sets the bytes that the tree may hold. 0 is no limit.
func (t *Tree) LimitMemory(limit int64) error {
	if t.limit.Swap(limit) == limit || t.cgroup == "" {
		return nil
	}
	return t.cgroup.limitMemory(limit)
}

// KilledAt returns, after Kill, the memory at which the kernel had killed the
// tree already, or 0.
func (t *Tree) KilledAt() int64 { return t.killedAt.Load() }

// Overrun returns the memory that the tree holds, if that is over a limit which
// no cgroup enforces, and otherwise 0. costly says to ask less often.
func (t *Tree) Overrun() (bytes int64, costly bool) {
	limit := t.limit.Load()
	if limit == 0 || t.cgroup != "" {
		return 0, false
	}
	pids := t.owner.recentMembers(t.mark)
	total := func(measure func(pid int) int64) (sum int64) {
		for _, pid := range pids {
			if t.owns(markOf(pid)) {
				sum += measure(pid)
			}
		}
		return sum
	}
	if total(memoryBound) <= limit {
		return 0, false
	}
	// Any user can give a process of theirs this tree's mark.
	pids = slices.DeleteFunc(slices.Clone(pids), func(pid int) bool { return userOf(pid) != t.uid })
	// Twice, since pages are counted again if their sharers come or go meanwhile.
	for range 2 {
		if bytes = total(memoryShare); bytes <= limit {
			return 0, true
		}
	}
	return bytes, true
}
