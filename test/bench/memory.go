package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watchMemory follows the memory of all that this process has started and not let
// go, until stop returns the most that it was, in bytes. That is 0 without /proc.
//
// It adds up the peak of each process that is alive, so it misses no short one, and
// errs high: peaks need not coincide, and shared pages count once for each.
func watchMemory() (stop func() int64) {
	stopped, most := make(chan struct{}), make(chan int64)
	go func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for peak := int64(0); ; {
			select {
			case <-ticker.C:
				peak = max(peak, peaksBelow("self"))
			case <-stopped:
				most <- peak
				return
			}
		}
	}()
	return func() int64 {
		close(stopped)
		return <-most
	}
}

// peaksBelow counts nothing for a process that ends meanwhile.
func peaksBelow(parent string) (total int64) {
	lists, _ := filepath.Glob("/proc/" + parent + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes int64
			_, _ = fmt.Sscan(peak, &kibibytes)
			total += kibibytes<<10 + peaksBelow(child)
		}
	}
	return total
}
