package sorting

import (
	"slices"

	"howdah/tasktracker/segment"
)

// countTied returns how many entries, from the first on, their Heads fail to tell apart.
func countTied(entries []entry) int {
	n, first := 1, entries[0].key
	for first.Partial() && n < len(entries) && entries[n].key == first {
		n++
	}
	return n
}

// settleTies completes the sort of entries that are in the order of their Heads,
// which start at depth in their keys. It sorts each run of ties by the next Heads
// in which they differ, so a shared prefix costs no more than reading it once.
func (b *buffer) settleTies(entries, scratch []entry, depth int) {
	for len(entries) > 1 {
		tied := entries[:countTied(entries)]
		if entries = entries[len(tied):]; len(tied) == 1 {
			continue
		}
		head, deeper := tied[0].key, b.skipShared(tied, depth+segment.HeadSize)
		for batch := range slices.Chunk(tied, batchSize) {
			b.prefetch(batch)
			for i := range batch {
				key, _ := b.longRecord(&batch[i])
				batch[i].key = segment.HeadOf(key[deeper:])
			}
		}
		b.radix.sort(tied, scratch)
		b.settleTies(tied, scratch, deeper)
		for i := range tied {
			tied[i].key = head
		}
	}
}

// skipShared returns a later depth, if the keys agree for long enough to make it
// worth reading them all.
func (b *buffer) skipShared(tied []entry, depth int) int {
	shared, _ := b.longRecord(&tied[0])
	shared = shared[depth:]
	for batch := range slices.Chunk(tied[1:], batchSize) {
		b.prefetch(batch)
		for i := range batch {
			key, _ := b.longRecord(&batch[i])
			if shared = segment.SharedPrefix(shared, key[depth:]); len(shared) < segment.HeadSize/2 {
				return depth
			}
		}
	}
	return depth + len(shared)
}
