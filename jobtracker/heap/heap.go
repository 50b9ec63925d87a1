// Package heap sets Go's heap up for a process that holds thousands of connections.
package heap

import (
	"os"
	"runtime/debug"
)

// gcPercent trades memory for fewer collections. During one, every goroutine that
// allocates must help with it, which doubles the cost of a heartbeat.
const gcPercent = 250

// Prepare is for the start of a process. GOGC, if it is set, still holds.
func Prepare() {
	useHugePages()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
