package sorting

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"howdah/conf"
	"howdah/store"
)

// A region is zeroed memory outside Go's heap. Its pages cost nothing until
// they are touched, and the collector, which would let as much garbage pile up
// as there is live memory, does not count it.
type region []byte

func newRegion(size int) (region, error) {
	r, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("cannot get %d bytes of memory to sort in: %w; lower %s", size, err, conf.SortMegabytes.Name)
	}
	store.PreferHugePages(r)
	return r, nil
}

func (r region) free() {
	if r != nil {
		_ = unix.Munmap(r) // fails only on what Mmap did not return
	}
}

// view returns a region as a slice of T, which must hold no pointer.
func view[T entry | uint32](r region) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(r))), len(r)/int(unsafe.Sizeof(element)))
}

// borrow returns b as a string without a copy. It is valid until b changes.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
