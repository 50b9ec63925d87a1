package segment

import (
	"encoding/binary"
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
	const smallestPage = 4096
	start := unsafe.Pointer(unsafe.StringData(key))
	if key == "" || uintptr(start)%smallestPage > smallestPage-16 {
		return carefulHeadOf(key)
	}
	n := min(len(key), HeadSize+1)
	raw, mask := (*[16]byte)(start), &headMasks[n]
	return Head{binary.BigEndian.Uint64(raw[:8]) & mask.High, binary.BigEndian.Uint64(raw[8:])&mask.Low | uint64(n+1)}
}

var headMasks = func() (masks [HeadSize + 2]Head) {
	for n := range masks {
		masks[n] = carefulHeadOf(strings.Repeat("\xff", n))
		masks[n].Low &^= 0xff
	}
	return masks
}()

func carefulHeadOf(key string) Head {
	n := len(key)
	switch {
	case n < 8:
		return Head{Leading(key), uint64(n + 1)}
	case n <= HeadSize:
		return Head{load8(key), load8(key[n-8:])<<(8*uint(16-n)) | uint64(n+1)}
	}
	return Head{load8(key), load8(key[8:])&^0xff | PartialMark}
}

// Partial reports whether the key goes on beyond the Head.
func (h Head) Partial() bool { return byte(h.Low) == PartialMark }

// AppendKey appends the key of a Head that is not Partial.
func (h Head) AppendKey(to []byte) []byte {
	whole := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(to, h.High), h.Low)
	return whole[:len(to)+int(byte(h.Low))-1]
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
