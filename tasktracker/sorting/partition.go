package sorting

import (
	"math/bits"
	"slices"

	"howdah/tasktracker/segment"
)

// A Partitioner says which reducer takes a key.
type Partitioner func(key string) int

// ByHash spreads keys over reducers exactly as Hadoop spreads Text keys.
func ByHash(reducers int) Partitioner {
	if reducers == 1 {
		return func(string) int { return 0 }
	}
	return func(key string) int {
		hash := int32(1)
		for i := range len(key) {
			hash = 31*hash + int32(int8(key[i]))
		}
		return PartitionOf(hash, reducers)
	}
}

// PartitionOf returns the reducer that Hadoop gives a hash to.
func PartitionOf(hash int32, reducers int) int {
	return int(uint32(hash&0x7fffffff) % uint32(reducers))
}

// ByRange gives reducer i+1 the keys from boundaries[i] on. Boundaries must be
// in order, and a key that equals several goes to the reducer after the first.
func ByRange(boundaries []string) Partitioner {
	if len(boundaries) == 0 {
		return ByHash(1)
	}
	starts := make([]uint64, len(boundaries))
	for i, boundary := range boundaries {
		starts[i] = segment.Leading(boundary)
	}
	return func(key string) int {
		// The first eight bytes usually decide, and need no branch that could be mispredicted.
		start, i := segment.Leading(key), 0
		for n := len(starts); n > 0; n /= 2 {
			_, after := bits.Sub64(starts[i+(n-1)/2], start, 0)
			i += (n + 1) / 2 & -int(after)
		}
		if starts[min(i, len(starts)-1)] != start {
			return i
		}
		i, found := slices.BinarySearch(boundaries, key)
		if found {
			i++
		}
		return i
	}
}
