package heap

import (
	"bytes"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// largest holds a JobTracker with 10,000 trackers and a million tasks.
const largest = 2 << 30

// UseHugePages asks for them, at the start of a process, if the kernel gives them only to
// those who do. Each heartbeat of a large cluster touches memory that has long been left
// alone, and on small pages much of its time goes in translating addresses.
//
// The runtime has no such setting, but it keeps the addresses of what it frees. So this
// marks one large allocation and lets it go. No memory is used until the heap grows there.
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
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
