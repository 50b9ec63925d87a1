package sorting

import (
	"cmp"
	"math/bits"
	"slices"

	"howdah/tasktracker/segment"
)

// radix is a stable most-significant-digit radix sort of entries by their Heads.
// It spends no pass on bits in which they all agree, so duplicates cost little.
type radix struct {
	// counts is a stack with the bucket counts of each call in progress.
	counts []uint32
	// advanced is called before each pass over many entries.
	advanced func()
}

const (
	insertionLimit = 16
	maxDigitWidth  = 11
	manyEntries    = 1 << 10
)

// sort needs a scratch that is at least as long as the entries.
func (r *radix) sort(entries, scratch []entry) {
	if len(entries) > insertionLimit {
		r.deal(entries, scratch)
	}
	for i := 1; i < len(entries); i++ {
		key := entries[i].key
		if !key.Before(entries[i-1].key) {
			continue
		}
		body, j := entries[i].body, i
		for ; j > 0 && key.Before(entries[j-1].key); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = entry{key, body}
	}
}

// deal puts entries into ever smaller buckets, and leaves those that are small
// enough for one insertion sort over them all.
func (r *radix) deal(entries, scratch []entry) {
	if len(entries) >= manyEntries {
		r.advanced()
	}
	var varying segment.Head
	first := entries[0].key
	for i := range entries {
		varying.High |= entries[i].key.High ^ first.High
		varying.Low |= entries[i].key.Low ^ first.Low
	}
	if varying == (segment.Head{}) {
		return
	}
	d, base := chooseDigit(varying, len(entries)), len(r.counts)
	r.counts = slices.Grow(r.counts, d.buckets())[:base+d.buckets()]
	ends := r.counts[base:]
	clear(ends)
	d.scatter(entries, scratch, ends)

	// A bucket is copied back only when its turn comes, which leaves it in cache.
	start, copied := uint32(0), uint32(0)
	for _, end := range ends {
		if end-start > insertionLimit {
			copy(entries[copied:end], scratch[copied:])
			r.deal(entries[start:end], scratch[start:])
			copied = end
		}
		start = end
	}
	copy(entries[copied:], scratch[copied:])
	r.counts = r.counts[:base]
}

// scatter takes a zero for each bucket, and leaves there where the bucket ends.
func (d *digit) scatter(from, to []entry, next []uint32) {
	for i := range from {
		next[d.of(&from[i])]++
	}
	countsToStarts(next)
	for i := range from {
		position := &next[d.of(&from[i])]
		to[*position] = from[i]
		*position++
	}
}

func countsToStarts(counts []uint32) {
	total := uint32(0)
	for i, count := range counts {
		counts[i] = total
		total += count
	}
}

// A digit is made of the varying bits of the first two bytes that vary, in one half
// of a Head. Text varies in about five bits a byte, so a pass usually settles two.
type digit struct {
	inLow               bool
	highShift, lowShift uint8 // each moves its byte's bits to their place in the digit
	highMask, lowMask   uint32
}

func chooseDigit(head segment.Head, entries int) digit {
	varying, width := cmp.Or(head.High, head.Low), min(bits.Len(uint(entries)), maxDigitWidth)
	highAt, highWidth := leadingField(varying, width)
	lowAt, lowWidth := leadingField(varying&(1<<highAt-1), width-highWidth)
	return digit{
		inLow:     head.High == 0,
		highShift: uint8(highAt - lowWidth), highMask: (1<<highWidth - 1) << lowWidth,
		lowShift: uint8(lowAt), lowMask: 1<<lowWidth - 1,
	}
}

// leadingField returns at most limit bits from the highest set one down,
// stopping at the end of its byte.
func leadingField(varying uint64, limit int) (at, width int) {
	top := bits.Len64(varying)
	if top == 0 {
		return 0, 0
	}
	width = min((top-1)%8+1, limit)
	return top - width, width
}

func (d *digit) buckets() int { return int(d.highMask|d.lowMask) + 1 }

func (d *digit) of(e *entry) uint32 {
	half := e.key.High
	if d.inLow {
		half = e.key.Low
	}
	return uint32(half>>(d.highShift&63))&d.highMask | uint32(half>>(d.lowShift&63))&d.lowMask
}
