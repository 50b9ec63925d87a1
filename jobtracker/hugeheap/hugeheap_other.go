//go:build !linux

package hugeheap

// Reserve has nothing to ask of this kernel.
func Reserve() {}
