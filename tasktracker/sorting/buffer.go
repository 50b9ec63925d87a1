package sorting

import (
	"slices"

	"howdah/rpc"
	"howdah/tasktracker/segment"
)

// A buffer holds records until they are sorted, all in one region:
//
//	| records, growing → |  free  | room for the sort | ← entries, growing |
type buffer struct {
	memory  region
	records []byte  // the front of memory
	entries []entry // all of memory; the last count are in use, newest first
	count   int
	radix   radix
	touched byte // keeps the compiler from dropping the loads in prefetch
}

// An entry stands for a record in the sort.
type entry struct {
	prefix    prefix
	offset    uint32 // in records
	partition uint32
}

const entrySize = 16

func newBuffer(size int) (*buffer, error) {
	memory, err := newRegion(size / entrySize * entrySize)
	if err != nil {
		return nil, err
	}
	return &buffer{memory: memory, records: memory[:0], entries: view[entry](memory)}, nil
}

// add copies a record in, unless there is no room for it.
func (b *buffer) add(partition int, key, value string) bool {
	if len(b.records)+segment.MaxHeaderSize+len(key)+len(value)+2*entrySize*(b.count+1) > len(b.memory) {
		return false
	}
	b.count++
	b.entries[len(b.entries)-b.count] = entry{prefixOf(key), uint32(len(b.records)), uint32(partition)}
	b.records = segment.AppendRecord(b.records, key, value)
	return true
}

// drain writes the records as one sorted segment for each partition, and
// empties the buffer.
func (b *buffer) drain(w *segment.Writer, partitions int) []rpc.Extent {
	added := b.entries[len(b.entries)-b.count:]
	sorted := b.entries[len(b.entries)-2*b.count:][:b.count]
	ends := byPartition(sorted, added, partitions)

	b.radix.records = borrow(b.records)
	index := make([]rpc.Extent, partitions)
	start := uint32(0)
	for p, end := range ends {
		b.radix.sort(sorted[start:end], added, 0)
		b.write(w, sorted[start:end])
		index[p], start = w.EndSegment(), end
	}
	b.records, b.count = b.records[:0], 0
	return index
}

// byPartition groups the entries, oldest first, and returns where each group ends.
func byPartition(to, newestFirst []entry, partitions int) []uint32 {
	next := make([]uint32, partitions)
	for i := range newestFirst {
		next[newestFirst[i].partition]++
	}
	countsToStarts(next)
	for _, e := range slices.Backward(newestFirst) {
		to[next[e.partition]] = e
		next[e.partition]++
	}
	return next
}

func (b *buffer) write(w *segment.Writer, entries []entry) {
	records := borrow(b.records)
	for batch := range slices.Chunk(entries, batchSize) {
		b.prefetch(batch)
		for _, e := range batch {
			key, value, _ := segment.CutRecord(records[e.offset:])
			w.Add(key, value)
		}
	}
}

// prefetch touches the first cache lines of each record. Sorted entries point
// all over the buffer, and in this tight loop their cache misses overlap.
func (b *buffer) prefetch(batch []entry) {
	const reach = 128 // the hardware follows a longer record by itself
	size := uint32(min(len(b.records)/b.count, reach))
	touched := b.touched
	for _, e := range batch {
		last := min(e.offset+size, uint32(len(b.records))) - 1
		touched += b.memory[e.offset] + b.memory[(e.offset+last)/2] + b.memory[last]
	}
	b.touched = touched
}
