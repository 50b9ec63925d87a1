package sorting

import "golang.org/x/sys/unix"

// preferHugePages spares page faults and TLB misses, where the kernel agrees.
func preferHugePages(r region) { _ = unix.Madvise(r, unix.MADV_HUGEPAGE) }
