package sorting

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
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

func (t *table) standIn(longKey string) segment.Head {
	return segment.Head{High: maphash.String(t.seed, longKey), Low: segment.PartialMark}
}

// place returns the slot at which the search for a key starts, and its slot's high bits.
func (t *table) place(key segment.Head) (home, tag uint32) {
	if key.Partial() {
		key.Low = 0
	}
	high, low := bits.Mul64(key.High^t.scramble.High, key.Low^t.scramble.Low)
	hash := (high ^ low) * golden
	return uint32(hash >> 32 * uint64(len(t.slots)) >> 32), uint32(hash) &^ numberMask
}

func (t *table) after(at uint32) uint32 {
	if int(at+1) == len(t.slots) {
		return 0
	}
	return at + 1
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

func (t *table) fold(pending []entry) {
	if 2*(len(t.buffer.entries)+pendingSize) > len(t.slots) && len(t.slots) < cap(t.slots) {
		t.grow()
	}
	t.sought += len(pending)
	var guesses [pendingSize]uint32
	t.guess(pending, guesses[:len(pending)])
	for i, number := range guesses[:len(pending)] {
		if p, entries := &pending[i], t.buffer.entries; int(number) < len(entries) && entries[number].key == p.key && !p.key.Partial() {
			entries[number].body = t.combine(entries[number].body, p.body)
		} else {
			t.search(p)
		}
	}
}

// guess finds the entry that one of each key's first two slots has for it, or else 0, and brings it into cache.
func (t *table) guess(pending []entry, numbers []uint32) {
	var tags [pendingSize]uint32
	var found [pendingSize]uint64
	slots, entries := t.slots, t.buffer.entries[:cap(t.buffer.entries)]
	for i := range numbers {
		numbers[i], tags[i] = t.place(pending[i].key)
	}
	for i, home := range numbers {
		found[i] = uint64(slots[home]) | uint64(slots[min(int(home)+1, len(slots)-1)])<<32
	}
	for i := range numbers { // a slot with another tag gives more than numberMask
		number := min(uint32(found[i])^tags[i]-1, uint32(found[i]>>32)^tags[i]-1)
		numbers[i] = number & uint32((int64(number)-numberMask)>>63)
	}
	touched := t.touched
	for _, number := range numbers {
		touched += entries[number].key.High + entries[number].body
	}
	if len(t.longKeys) > 0 {
		for _, number := range numbers {
			if e := &entries[number]; int(number) < len(t.buffer.entries) && e.key.Partial() {
				body := t.buffer.bodyOf(e)
				touched += uint64(body[0] + body[len(body)-1])
			}
		}
	}
	t.touched = touched
}

// search folds a value into its key's entry, or makes one.
func (t *table) search(p *entry) {
	home, tag := t.place(p.key)
	b, key, at := t.buffer, t.longKey(p), home
	for ; t.slots[at] != 0; at = t.after(at) {
		if t.slots[at]&^numberMask != tag {
			continue
		}
		switch e := &b.entries[t.slots[at]&numberMask-1]; {
		case key == "" && e.key == p.key:
			e.body = t.combine(e.body, p.body)
			return
		case key != "" && e.key.Partial():
			if stored, value := b.longRecord(e); stored == key {
				binary.BigEndian.PutUint64(value, t.combine(binary.BigEndian.Uint64(value), p.body))
				return
			}
		}
	}
	if t.makeRoom(p) {
		at = home
	}
	t.keep(p)
	t.slots[at] = tag | uint32(len(b.entries))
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

// grow keeps the table at most half full, which keeps searches short.
func (t *table) grow() {
	t.slots = t.slots[:min(4*(len(t.buffer.entries)+pendingSize), cap(t.slots))]
	clear(t.slots)
	for i := range t.buffer.entries {
		e := &t.buffer.entries[i]
		head := e.key
		if head.Partial() {
			key, _ := t.buffer.longRecord(e)
			head = t.standIn(key)
		}
		at, tag := t.place(head)
		for t.slots[at] != 0 {
			at = t.after(at)
		}
		t.slots[at] = tag | uint32(i+1)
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
