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
	return func(key string) int { return PartitionOf(hashOf(key), reducers) }
}

// hashOf starts with 1, and for each signed byte multiplies by 31 and adds it. It
// takes eight bytes at a time, and has no branch on the length of a short key.
func hashOf(key string) int32 {
	hash := uint32(1)
	for ; len(key) > segment.HeadSize; key = key[8:] {
		hash = extendHash(hash, segment.Leading(key), 8)
	}
	head, first := segment.HeadOf(key), min(len(key), 8)
	return int32(extendHash(extendHash(hash, head.High, first), head.Low, len(key)-first))
}

var powersOf31 = [...]uint32{1, 31, 961, 29791, 923521, 28629151, 887503681, 1742810335, 2487512833} // modulo 2³²

// extendHash takes the n highest bytes of word.
func extendHash(hash uint32, word uint64, n int) uint32 {
	// Flipping its top bit adds 128 to a signed byte, which is taken off again at the end.
	const tops, surplus = 0x8080808080808080, 128 * (31*31*31*31*31*31*31*31 - 1) / 30 % (1 << 32)
	x := word>>(64-8*uint(n)) ^ tops
	x = x>>8&0x00ff00ff00ff00ff*31 + x&0x00ff00ff00ff00ff
	x = x>>16&0x0000ffff0000ffff*961 + x&0x0000ffff0000ffff
	return hash*powersOf31[n] + uint32(x>>32)*923521 + uint32(x) - surplus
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
