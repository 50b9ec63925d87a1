package segment

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// HeadSize is the length of the longest key that its Head holds whole.
const HeadSize = 15

// A Head packs the start of a key into two integers that order as the key does,
// so that most comparisons never touch the key. The last byte tells the key's
// length and is never 0. Equal Heads mean equal keys, unless they are Partial.
type Head struct{ High, Low uint64 }

// PartialMark is the last byte of a Head that holds only part of its key.
const PartialMark = HeadSize + 2

// HeadOf returns a key's Head.
//
// The lengths of words are unpredictable, and branching on them costs more than
// all the rest. So it loads sixteen bytes whatever the length, and masks what is
// not the key's. Bytes in the same page as a key's first can always be read.
//
//go:nocheckptr
//go:norace
func HeadOf(key string) Head {
	raw := (*[16]byte)(unsafe.Pointer(unsafe.StringData(key)))
	if key == "" || uintptr(unsafe.Pointer(raw))%smallestPage > smallestPage-16 {
		raw = new([16]byte)
		copy(raw[:], key)
	}
	shape := &shapes[min(len(key), HeadSize+1)]
	return Head{binary.BigEndian.Uint64(raw[:]) & shape.high, binary.BigEndian.Uint64(raw[8:])&shape.low | shape.last}
}

const smallestPage = 4096

// shapes have, for each length of a key, the masks and the last byte of its Head.
var shapes = func() (all [HeadSize + 2]struct{ high, low, last uint64 }) {
	for n := range all {
		ones := strings.Repeat("\xff", min(n, HeadSize))
		all[n].high, all[n].low, all[n].last = Leading(ones), Leading(ones[min(n, 8):]), uint64(n+1)
	}
	return all
}()

// Partial reports whether the key goes on beyond the Head.
func (h Head) Partial() bool { return byte(h.Low) == PartialMark }

// Size returns the length of the key or, if the Head is Partial, HeadSize+1.
func (h Head) Size() int { return int(byte(h.Low)) - 1 }

// Before reports whether h orders before other.
func (h Head) Before(other Head) bool {
	_, borrow := bits.Sub64(h.Low, other.Low, 0)
	_, borrow = bits.Sub64(h.High, other.High, borrow)
	return borrow != 0
}

// AppendKey appends the key of a Head that is not Partial.
func (h Head) AppendKey(to []byte) []byte {
	whole := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(to, h.High), h.Low)
	return whole[:len(to)+h.Size()]
}

// SharedPrefix returns the longest start of a with which b starts too.
func SharedPrefix(a, b string) string {
	if strings.HasPrefix(b, a) {
		return a
	}
	n, most := 0, min(len(a), len(b))
	for n+8 <= most && load8(a[n:]) == load8(b[n:]) {
		n += 8
	}
	return a[:min(n+bits.LeadingZeros64(Leading(a[n:])^Leading(b[n:]))/8, most)]
}

// Leading returns the first eight bytes of s as a big-endian integer, padded with zeros.
func Leading(s string) uint64 {
	n := uint(len(s))
	switch {
	case n >= 8:
		return load8(s)
	case n >= 4: // two loads that overlap
		return load4(s)<<32 | load4(s[n-4:])<<(64-8*n)
	case n > 0:
		return uint64(s[0])<<56 | uint64(s[n/2])<<(56-8*(n/2)) | uint64(s[n-1])<<(64-8*n)
	}
	return 0
}

func load8(s string) uint64 { return binary.BigEndian.Uint64([]byte(s[:8])) }
func load4(s string) uint64 { return uint64(binary.BigEndian.Uint32([]byte(s[:4]))) }
