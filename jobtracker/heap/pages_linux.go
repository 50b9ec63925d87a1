package heap

import (
	"bytes"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	// largest holds a JobTracker with 10,000 trackers and a million tasks.
	largest = 2 << 30
	// piece is small, as the runtime clears the whole of an allocation if any of it was used before.
	piece = 8 << 20
)

// UseHugePages asks for them, if the kernel gives them only to
// those who do. Each heartbeat of a large cluster touches memory that has long been left
// alone, and on small pages much of its time goes in translating addresses.
//
// The runtime has no such setting, but it keeps the addresses of what it frees. So this
// marks many allocations and lets them go. Beyond what the heap has used already, at most one
// piece is touched until it grows there. Automatic collection must be off meanwhile.
func UseHugePages() {
	policy, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	overcommit, _ := os.ReadFile("/proc/sys/vm/overcommit_memory") // with 2, addresses count as memory
	var machine unix.Sysinfo_t
	var addresses unix.Rlimit
	if !bytes.Contains(policy, []byte("[madvise]")) || bytes.HasPrefix(overcommit, []byte("2")) ||
		unix.Sysinfo(&machine) != nil || unix.Getrlimit(unix.RLIMIT_AS, &addresses) != nil {
		return
	}
	size := min(largest, machine.Totalram*uint64(machine.Unit)/8, addresses.Cur/8)
	pieces := make([][]byte, size/piece)
	for i := range pieces {
		pieces[i] = make([]byte, piece)
		_ = unix.Madvise(pieces[i], unix.MADV_HUGEPAGE) // it is only advice
	}
	clear(pieces)
	runtime.GC()
}
