//go:build !linux

package sorting

// preferHugePages has no equivalent here.
func preferHugePages(region) {}
