// Package heap sets Go's heap up for a process that holds thousands of connections.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// garbagePerScanned bytes may gather for each that a collection must scan, beyond
	// the first cheapScan.
	garbagePerScanned = 4
	cheapScan         = 8 << 20
)

// grown is done when collections first cease to be cheap.
var grown sync.Once

// SpaceCollections makes them rarer as they grow costly, unless GOGC is set. During
// one, every goroutine that allocates must help, which doubles the cost of a heartbeat.
//
// A higher GOGC would multiply the memory of tasks too, though they hold no pointers
// and cost a collection nothing. So the percentage is chosen anew after each.
// A heap that grows that large also gets huge pages.
func SpaceCollections() {
	if os.Getenv("GOGC") != "" {
		return
	}
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(sizes)
	live, scanned := int(sizes[0].Value.Uint64()+sizes[1].Value.Uint64()), int(sizes[2].Value.Uint64())
	if scanned > cheapScan {
		grown.Do(func() {
			debug.SetGCPercent(-1)
			UseHugePages()
		})
	}
	debug.SetGCPercent(percent(live, scanned))
	runtime.AddCleanup(new(*byte), func(struct{}) { SpaceCollections() }, struct{}{})
}

func percent(live, scanned int) int {
	return max(100, 100*garbagePerScanned*(scanned-cheapScan)/max(live, scanned, 1))
}
