//go:build !linux

package heap

// UseHugePages has nothing to ask of this kernel.
func UseHugePages() {}
