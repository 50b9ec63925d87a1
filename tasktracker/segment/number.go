package segment

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A NumberBuffer encodes numbers without allocating. What it returns is valid
// until its next use.
type NumberBuffer [8]byte

// Encode returns n as a value: big-endian, without leading zeros.
func (b *NumberBuffer) Encode(n uint64) string { return b.EncodeKey(n)[bits.LeadingZeros64(n)/8:] }

// EncodeKey returns n as a key: eight bytes that order as n does.
func (b *NumberBuffer) EncodeKey(n uint64) string {
	binary.BigEndian.PutUint64(b[:], n)
	return unsafe.String(&b[0], len(b))
}

// DecodeNumber is the inverse of both Encode and EncodeKey.
func DecodeNumber(encoded string) uint64 { return Leading(encoded) >> (64 - 8*uint(len(encoded))) }
