package sorting

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"howdah/tasktracker/segment"
)

// This file has a table's look-ups in its slots.

// standIn is what is hashed in place of a long key.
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

// fold looks up each pending key, and folds its value into its entry or makes one.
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
