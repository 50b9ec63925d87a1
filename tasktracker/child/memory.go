package child

import (
	"math"
	"runtime/debug"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/text"
)

const (
	// sortShare of a map's memory limit is the most that its sort takes unasked.
	sortShare = 8
	// recordShare of the limit holds the longest record, since it is copied on its
	// way in and out, and a command has copies of its own.
	recordShare = 16
)

// sortMemory returns the size of a map's sort buffer, in bytes.
func sortMemory(c *conf.Config, limits rpc.Limits) int {
	size := int(conf.SortMegabytes.Get(c) * (1 << 20))
	if limits.MemoryMB > 0 && !conf.SortMegabytes.IsSet(c) {
		return min(size, limits.MemoryMB<<20/sortShare)
	}
	return size
}

// lineOptions make a record that would outgrow the limit an error that says where it is.
func lineOptions(c *conf.Config, launch rpc.Launch) text.Options {
	options := text.Options{MaxSize: conf.MaxLineLength.Get(c), MaxSizeKey: conf.MaxLineLength.Name}
	if most := launch.Limits.MemoryMB << 20 / recordShare; most > 0 && most < options.MaxSize {
		options.MaxSize, options.MaxSizeKey = most, conf.MapMemory.Name
		if launch.Attempt.Task.Kind == rpc.ReduceTask {
			options.MaxSizeKey = conf.ReduceMemory.Name
		}
	}
	return options
}

// limitHeap has the collector work harder before garbage can end the attempt.
// outside is the memory that the process holds and the collector does not see.
func (c *child) limitHeap(limits rpc.Limits, outside int) {
	limit := math.MaxInt
	if limits.MemoryMB > 0 {
		limit = max(limits.MemoryMB<<20-outside, 0)/4*3 + ballastSize
	}
	if c.heapLimit != limit { // to set it stops the world
		c.heapLimit = limit
		debug.SetMemoryLimit(int64(limit))
	}
}
