package sorting

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"howdah/tasktracker/segment"
)

// A table combines the numeric values of equal keys before they are sorted. It
// is open-addressed, and a short key lies in its slot, so a look-up costs one
// cache miss; look-ups are batched, so that those misses overlap.
type table struct {
	combine func(a, b uint64) uint64
	// evict takes each key and its value when the table is emptied.
	evict func(key string, value uint64)

	memory   region
	slots    []slot
	maxSlots int
	used     int
	keyStore region
	longKeys []byte // the part of keyStore that is in use

	pending  [batchSize]slot
	longKey  [batchSize]string // of each pending slot whose key is not in it
	waiting  int
	seed     maphash.Seed
	scramble segment.Head
	touched  uint64 // keeps the compiler from dropping the loads that only prefetch
}

// A slot is free if its key is zero. If the key is Partial, High is the hash of
// the whole key, and Low has its offset and size in longKeys.
type slot struct {
	key   segment.Head
	value uint64
}

const (
	batchSize = 64
	slotSize  = 24
	minSlots  = 4 * batchSize
	growth    = 4
	// maxTableKey is the longest key that is worth a look-up.
	maxTableKey = 1 << 10
)

// newTable returns a table that takes about size bytes at most.
func newTable(size int) (*table, error) {
	keyStore, err := newRegion(max(size/4, maxTableKey))
	if err != nil {
		return nil, err
	}
	t := &table{
		maxSlots: max(size/4*3/slotSize, minSlots),
		keyStore: keyStore, longKeys: keyStore[:0],
		seed: maphash.MakeSeed(), scramble: segment.Head{High: rand.Uint64(), Low: rand.Uint64()},
	}
	if err := t.resize(minSlots); err != nil {
		keyStore.free()
		return nil, err
	}
	return t, nil
}

func (t *table) free() {
	t.memory.free()
	t.keyStore.free()
}

// add queues a key of at most maxTableKey bytes, and reports whether it is time
// to flush. A key longer than a Head must stay unchanged until then.
func (t *table) add(key string, value uint64) (full bool) {
	i := uint(t.waiting) % batchSize
	if len(key) <= segment.HeadSize {
		t.pending[i] = slot{segment.HeadOf(key), value}
	} else {
		t.pending[i] = slot{segment.Head{High: maphash.String(t.seed, key), Low: segment.PartialMark}, value}
		t.longKey[i] = key
	}
	t.waiting++
	return t.waiting == batchSize
}

// home returns the slot at which the search for a key starts.
func (t *table) home(key segment.Head) int {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key.High^t.scramble.High, key.Low^t.scramble.Low)
	home, _ := bits.Mul64((high^low)*golden, uint64(len(t.slots)))
	return int(home)
}

// flush folds the queued values into the table.
func (t *table) flush() error {
	if err := t.makeRoom(); err != nil {
		return err
	}
	pending, slots := t.pending[:t.waiting], t.slots
	t.waiting = 0

	var homes [batchSize]int
	for i := range pending {
		homes[i] = t.home(pending[i].key)
	}
	touched := t.touched
	for _, home := range homes[:len(pending)] {
		touched += slots[home].key.High + slots[home].value
	}
	t.touched = touched

	for i := range pending {
		p := &pending[i]
		if p.key.Partial() {
			t.foldLong(homes[i], *p, t.longKey[i])
			continue
		}
		for at := homes[i]; ; at = t.after(at) {
			if s := &slots[at]; s.key == p.key {
				s.value = t.combine(s.value, p.value)
				break
			} else if s.key.Low == 0 {
				*s = *p
				t.used++
				break
			}
		}
	}
	return nil
}

func (t *table) after(at int) int {
	if at+1 == len(t.slots) {
		return 0
	}
	return at + 1
}

func (t *table) foldLong(at int, p slot, key string) {
	if len(t.longKeys)+len(key) > len(t.keyStore) {
		t.empty()
	}
	for ; t.slots[at].key.Low != 0; at = t.after(at) {
		if s := &t.slots[at]; s.key.High == p.key.High && s.key.Partial() && t.storedKey(s.key) == key {
			s.value = t.combine(s.value, p.value)
			return
		}
	}
	p.key.Low |= uint64(len(t.longKeys))<<32 | uint64(len(key))<<8
	t.longKeys = append(t.longKeys, key...)
	t.slots[at] = p
	t.used++
}

func (t *table) storedKey(key segment.Head) string {
	return borrow(t.longKeys[key.Low>>32:][:uint32(key.Low)>>8])
}

// makeRoom keeps the table at most half full, which keeps searches short.
func (t *table) makeRoom() error {
	switch {
	case 2*(t.used+batchSize) <= len(t.slots):
		return nil
	case len(t.slots) < t.maxSlots:
		return t.resize(min(growth*len(t.slots), t.maxSlots))
	}
	t.empty()
	return nil
}

func (t *table) resize(slots int) error {
	memory, err := newRegion(slots * slotSize)
	if err != nil {
		return err
	}
	oldMemory, oldSlots := t.memory, t.slots
	t.memory, t.slots = memory, view[slot](memory)
	for _, s := range oldSlots {
		if s.key.Low == 0 {
			continue
		}
		hashed := s.key
		if hashed.Partial() {
			hashed.Low = segment.PartialMark
		}
		at := t.home(hashed)
		for t.slots[at].key.Low != 0 {
			at = t.after(at)
		}
		t.slots[at] = s
	}
	oldMemory.free()
	return nil
}

// empty evicts every key.
func (t *table) empty() {
	short := make([]byte, 0, segment.HeadSize+1)
	for batch := range slices.Chunk(t.slots, 2*batchSize) {
		if len(t.longKeys) > 0 {
			t.prefetchKeys(batch)
		}
		for i := range batch {
			switch s := &batch[i]; {
			case s.key.Low == 0:
			case s.key.Partial():
				t.evict(t.storedKey(s.key), s.value)
			default:
				t.evict(borrow(s.key.AppendKey(short)), s.value)
			}
		}
		clear(batch)
	}
	t.used, t.longKeys = 0, t.longKeys[:0]
}

func (t *table) prefetchKeys(batch []slot) {
	for i := range batch {
		if batch[i].key.Partial() {
			key := t.storedKey(batch[i].key)
			t.touched += uint64(key[0] + key[len(key)-1])
		}
	}
}

// finish evicts everything at the end of a task. The next task is likely to be
// similar, so the table keeps its size unless that was far too large.
func (t *table) finish() error {
	if err := t.flush(); err != nil {
		return err
	}
	oversized := t.used < len(t.slots)/(growth*growth*2)
	t.empty()
	if oversized && len(t.slots) > minSlots {
		return t.resize(minSlots)
	}
	return nil
}
