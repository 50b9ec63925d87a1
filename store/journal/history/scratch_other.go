//go:build !linux

package history

import "os"

// openScratchFile uses the disk, for want of a file in memory.
var openScratchFile = os.OpenFile
