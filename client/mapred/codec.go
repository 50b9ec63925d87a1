package mapred

import (
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"howdah/tasktracker/segment"
)

// A codec turns a Scalar into bytes and back. It looks at the type once, and at
// each record only reinterprets memory.
type codec[T Scalar] struct{ kind kind }

type kind uint8

const (
	stringKind kind = iota
	signedKind
	unsignedKind
	floatKind
)

// Every number in Scalar is taken to be 64 bits wide, so this must compile.
const _ uint = strconv.IntSize - 64

func codecOf[T Scalar]() codec[T] {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.String:
		return codec[T]{stringKind}
	case reflect.Int, reflect.Int64:
		return codec[T]{signedKind}
	case reflect.Uint, reflect.Uint64:
		return codec[T]{unsignedKind}
	default:
		return codec[T]{floatKind}
	}
}

// These four require that T is a string, or a number, as their names say.
func stringOf[T Scalar](v T) string   { return *(*string)(unsafe.Pointer(&v)) }
func fromString[T Scalar](s string) T { return *(*T)(unsafe.Pointer(&s)) }
func bitsOf[T Scalar](v T) uint64     { return *(*uint64)(unsafe.Pointer(&v)) }
func fromBits[T Scalar](b uint64) T   { return *(*T)(unsafe.Pointer(&b)) }

const signBit = 1 << 63

// encodeKey returns bytes that order as the key does.
func (c codec[T]) encodeKey(key T, number *segment.NumberBuffer) string {
	if c.kind == stringKind {
		return stringOf(key)
	}
	bits := bitsOf(key)
	switch c.kind {
	case signedKind:
		bits ^= signBit
	case floatKind:
		bits = orderedFloat(math.Float64frombits(bits))
	}
	return number.EncodeKey(bits)
}

// orderedFloat orders floats as cmp.Compare does: the two zeros are one key,
// and all NaNs are another, which comes first.
func orderedFloat(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

func (c codec[T]) decodeKey(encoded string) T {
	if c.kind == stringKind {
		return fromString[T](encoded)
	}
	bits := segment.DecodeNumber(encoded)
	switch {
	case c.kind == floatKind && bits&signBit == 0:
		bits = ^bits
	case c.kind != unsignedKind:
		bits ^= signBit
	}
	return fromBits[T](bits)
}

func (c codec[T]) encodeValue(value T, number *segment.NumberBuffer) string {
	if c.kind == stringKind {
		return stringOf(value)
	}
	return number.Encode(bitsOf(value))
}

func (c codec[T]) decodeValue(encoded string) T {
	if c.kind == stringKind {
		return fromString[T](encoded)
	}
	return fromBits[T](segment.DecodeNumber(encoded))
}

func (c codec[T]) appendText(to []byte, v T) []byte {
	switch c.kind {
	case stringKind:
		return append(to, stringOf(v)...)
	case signedKind:
		return strconv.AppendInt(to, int64(bitsOf(v)), 10)
	case unsignedKind:
		return strconv.AppendUint(to, bitsOf(v), 10)
	default:
		return strconv.AppendFloat(to, math.Float64frombits(bitsOf(v)), 'f', -1, 64)
	}
}
