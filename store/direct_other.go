//go:build !linux

package store

import "os"

func bypassCache(*os.File, bool) {}

// PreferHugePages has no equivalent here.
func PreferHugePages([]byte) {}
