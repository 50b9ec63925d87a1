package sorting

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"

	"howdah/tasktracker/segment"
)

// A buffer holds records until they are sorted, all in one region:
//
//	| entries, growing → | room for the sort |  free  | ← bodies, growing | partitions |
//
// A body is what an entry has no room for: the value of a short key, or else the
// key's size (4 bytes), the key and the value.
type buffer struct {
	memory     region
	entries    []entry
	partitions []uint32 // of each entry
	bodies     []byte   // all that is before the partitions
	front      int      // where the bodies in use start
	// numbers says that the values are numbers. That of a short key is in its
	// entry, and that of a long one takes eight bytes.
	numbers  bool
	longKeys bool // some entry is Partial

	radix   radix
	touched byte // keeps the compiler from dropping the loads in prefetch
}

// An entry stands for a record in the sort.
type entry struct {
	key  segment.Head
	body uint64 // its offset in the high half and its size in the low, unless it is a number
}

const (
	entrySize     = 24
	partitionSize = 4
	keySizeSize   = 4
	// batchSize is how many cache misses are started before the first is waited for.
	batchSize = 64
)

func newBuffer(size int, advanced func()) (*buffer, error) {
	most := size / (2*entrySize + partitionSize)
	memory, err := newRegion(size)
	if err != nil {
		return nil, err
	}
	bodies := memory[:2*entrySize*most]
	return &buffer{
		memory: memory, entries: view[entry](bodies)[:0], partitions: view[uint32](memory[len(bodies):]),
		bodies: bodies, front: len(bodies), radix: radix{advanced: advanced},
	}, nil
}

func (b *buffer) empty() { b.entries, b.front, b.longKeys = b.entries[:0], len(b.bodies), false }

// fits reports whether there is room for another record with a body of this size.
func (b *buffer) fits(size int) bool { return 2*entrySize*(len(b.entries)+1)+size <= b.front }

func (b *buffer) push(partition int, key segment.Head, body uint64) {
	n := len(b.entries)
	b.entries, b.partitions[n] = b.entries[:n+1], uint32(partition)
	b.entries[n] = entry{key, body}
}

// add copies a record in, unless there is no room for it.
func (b *buffer) add(partition int, key, value string) bool {
	size, long := len(value), len(key) > segment.HeadSize
	if long {
		size += keySizeSize + len(key)
	}
	if !b.fits(size) {
		return false
	}
	b.front -= size
	b.push(partition, segment.HeadOf(key), uint64(b.front)<<32|uint64(size))
	body := b.bodies[b.front:]
	if long {
		binary.LittleEndian.PutUint32(body, uint32(len(key)))
		body, b.longKeys = body[keySizeSize+copy(body[keySizeSize:], key):], true
	}
	copy(body, value)
	return true
}

func (b *buffer) bodyOf(e *entry) []byte { return b.bodies[e.body>>32:][:uint32(e.body)] }

// longRecord takes an entry whose key is longer than a Head.
func (b *buffer) longRecord(e *entry) (key string, value []byte) {
	body := b.bodyOf(e)
	end := keySizeSize + binary.LittleEndian.Uint32(body)
	return borrow(body[keySizeSize:end]), body[end:]
}

// sortEach hands over each partition's records in order, if it has any, and empties
// the buffer. They can be ranged over once, and stay unchanged until take returns.
func (b *buffer) sortEach(partitions int, take func(partition, count int, sorted iter.Seq2[string, string])) {
	defer b.empty()
	entries, scratch := b.entries, b.entries[len(b.entries):2*len(b.entries)]
	ends := []uint32{uint32(len(entries))}
	if partitions > 1 {
		ends, entries, scratch = b.byPartition(scratch, partitions), scratch, entries
	}
	start := uint32(0)
	for p, end := range ends {
		if share := entries[start:end]; len(share) > 0 {
			b.radix.sort(share, scratch)
			take(p, len(share), func(yield func(key, value string) bool) { b.read(share, scratch, yield) })
		}
		start = end
	}
}

// byPartition groups the entries, and returns where each group ends.
func (b *buffer) byPartition(to []entry, partitions int) []uint32 {
	next := make([]uint32, partitions)
	for _, p := range b.partitions[:len(b.entries)] {
		next[p]++
	}
	countsToStarts(next)
	for i, p := range b.partitions[:len(b.entries)] {
		to[next[p]] = b.entries[i]
		next[p]++
	}
	return next
}

// read takes entries that are in the order of their Heads. It settles their ties
// only as it comes to them, so that one cache miss serves both that and the reading.
func (b *buffer) read(entries, scratch []entry, yield func(key, value string) bool) {
	for settled := 0; len(entries) > 0; {
		batch := entries[:min(batchSize, len(entries))]
		b.prefetch(batch)
		if b.longKeys && settled < len(batch) {
			end := len(batch) - 1 + countTied(entries[len(batch)-1:])
			b.settleTies(entries[settled:end], scratch, 0)
			settled = end
		}
		if !b.readBatch(batch, yield) {
			return
		}
		entries, settled = entries[len(batch):], settled-len(batch)
	}
}

// readBatch overwrites each entry with the bytes of its short key and its number.
func (b *buffer) readBatch(batch []entry, yield func(key, value string) bool) bool {
	var sizes [batchSize]uint8
	for i := range batch {
		e := &batch[i]
		sizes[i] = uint8(e.key.Size())
		e.key = segment.Head{High: bits.ReverseBytes64(e.key.High), Low: bits.ReverseBytes64(e.key.Low)}
	}
	for i := range batch {
		e := &batch[i]
		raw := (*[entrySize]byte)(unsafe.Pointer(e))
		key, value := borrow(raw[:sizes[i]]), raw[entrySize-8:]
		switch {
		case sizes[i] > segment.HeadSize:
			key, value = b.longRecord(e)
		case b.numbers:
			binary.BigEndian.PutUint64(value, e.body)
		default:
			value = b.bodyOf(e)
		}
		if b.numbers {
			value = value[bits.LeadingZeros64(binary.BigEndian.Uint64(value))/8:]
		}
		if !yield(key, borrow(value)) {
			return false
		}
	}
	return true
}

// prefetch touches the first cache lines of each body. Sorted entries point all
// over the buffer, and in this tight loop their cache misses overlap.
func (b *buffer) prefetch(batch []entry) {
	if b.front == len(b.bodies) {
		return
	}
	const reach = 128 // the hardware follows a longer body by itself
	memory, touched := b.memory, b.touched
	for i := range batch {
		if e := &batch[i]; !b.numbers || e.key.Partial() {
			offset, size := e.body>>32, uint64(min(uint32(e.body), reach))
			touched += memory[offset] + memory[offset+size/2] + memory[offset+size]
		}
	}
	b.touched = touched
}
