package sorting

import (
	"hash/maphash"
	"math/rand/v2"

	"howdah/tasktracker/segment"
)

// A table fills a buffer with numbers, and combines those of equal keys in place.
//
// The commonest keys stay in a small cache. Behind that is an open-addressed index
// of the buffer's entries, whose look-ups are batched so that their cache misses overlap.
type table struct {
	buffer    *buffer
	combine   func(a, b uint64) uint64
	partition Partitioner
	// full must take what is in the buffer, which is then emptied.
	full func()
	// pass takes a key that is too long to look up.
	pass func(key string, value uint64)

	memory region
	// A slot is 0, or has an entry's number plus one and, above that, some of its hash.
	slots  []uint32
	recent recent
	sought int // keys, since the buffer was empty
	// taken counts the records since finish, and kept those that got an entry.
	taken, kept int64

	// If a pending key is Partial, High is its hash, and Low has its offset and size in longKeys.
	pending  [pendingSize]entry
	waiting  int
	longKeys []byte

	seed     maphash.Seed
	scramble segment.Head
	short    [segment.HeadSize + 1]byte
	number   segment.NumberBuffer
	touched  uint64 // keeps the compiler from dropping the loads that only prefetch
}

const (
	pendingSize = 1 << 8
	golden      = 0x9e3779b97f4a7c15
	slotSize    = 4
	minSlots    = 4 * pendingSize
	numberMask  = 1<<26 - 1 // no buffer has more entries
	// indexShare of the memory is for the slots, which the buffer then fills to about half.
	indexShare = 8
	// Look-ups stop if fewer than one in leastRepeats of the first trialEntries came
	// again, which points to millions of keys.
	trialEntries, leastRepeats = 1 << 17, 32
	// maxTableKey is the longest key that is worth a look-up.
	maxTableKey = 1 << 10
)

// newTable returns a table that takes about size bytes at most, with its buffer.
func newTable(size int, advanced func()) (*table, error) {
	size = max(size, indexShare*minSlots*slotSize)
	memory, err := newRegion(size / indexShare)
	if err != nil {
		return nil, err
	}
	b, err := newBuffer(size-len(memory), advanced)
	if err != nil {
		memory.free()
		return nil, err
	}
	b.numbers = true
	return &table{
		buffer: b, memory: memory, slots: view[uint32](memory)[:minSlots],
		seed: maphash.MakeSeed(), scramble: segment.Head{High: rand.Uint64(), Low: rand.Uint64()},
	}, nil
}

func (t *table) addLong(key string, value uint64) {
	if t.taken++; len(key) > maxTableKey {
		t.kept++
		t.pass(key, value)
		return
	}
	head := t.standIn(key)
	head.Low |= uint64(len(t.longKeys))<<32 | uint64(len(key))<<8
	t.pending[t.waiting], t.longKeys = entry{head, value}, append(t.longKeys, key...)
	t.queued()
}

func (t *table) queued() {
	if t.waiting++; t.waiting == pendingSize {
		t.flush()
	}
}

// flush moves the pending values into the buffer.
func (t *table) flush() {
	pending := t.pending[:t.waiting]
	if held := len(t.buffer.entries); held >= trialEntries && t.sought-held < held/leastRepeats {
		t.keepAll(pending)
	} else {
		t.fold(pending)
	}
	t.waiting, t.longKeys = 0, t.longKeys[:0]
}

// keepAll is for keys that hardly repeat, which the sort combines more cheaply.
// Nothing is looked up again until the buffer is empty, so values keep their order.
func (t *table) keepAll(pending []entry) {
	for i := range pending {
		if t.makeRoom(&pending[i]) {
			t.fold(pending[i:])
			return
		}
		t.keep(&pending[i])
	}
}

// longKey returns that of a pending entry, or "" if its key is short.
func (t *table) longKey(p *entry) string {
	if !p.key.Partial() {
		return ""
	}
	return borrow(t.longKeys[p.key.Low>>32:][:uint32(p.key.Low)>>8])
}

func (t *table) makeRoom(p *entry) (emptied bool) {
	if t.buffer.fits(keySizeSize + len(t.longKey(p)) + len(t.number)) {
		return false
	}
	t.full()
	t.forget()
	return true
}

// keep makes an entry, for which there must be room.
func (t *table) keep(p *entry) {
	if t.kept++; p.key.Partial() {
		t.buffer.add(t.partition(t.longKey(p)), t.longKey(p), t.number.EncodeKey(p.body))
	} else {
		t.buffer.push(t.partition(borrow(p.key.AppendKey(t.short[:0]))), p.key, p.body)
	}
}

// forget empties the buffer and the table, which keeps its size for more of the same.
func (t *table) forget() {
	t.buffer.empty()
	clear(t.slots)
	t.sought = 0
}

// finish puts all that it holds in the buffer, and returns how many records it was given and how many it kept.
func (t *table) finish() (taken, kept int64) {
	t.emptyRecent()
	t.flush()
	taken, kept, t.taken, t.kept = t.taken, t.kept, 0, 0
	return taken, kept
}
