//go:build !linux

package store

import "os"

// startWriteback has no equivalent here, so the final sync does all the work.
func startWriteback(*os.File, int64, int64) {}
