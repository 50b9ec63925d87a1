// Package wire turns Go values into bytes and back: keys so that byte order is
// their order, values compactly, and both into text.
//
// Each type is looked at once, to make a plan that then works on the value's
// memory. So unexported fields travel too. Nothing here is safe for concurrent use.
package wire

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// StringOf requires that T is a string.
func StringOf[T any](v T) string { return *(*string)(unsafe.Pointer(&v)) }

func fromString[T any](s string) T { return *(*T)(unsafe.Pointer(&s)) }

// BitsOf requires that T is a number of at most 64 bits.
func BitsOf[T any](v T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = v
	return bits
}

// FromBits is the inverse of BitsOf.
func FromBits[T any](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }

// isWord reports whether a function takes and returns a T exactly as it does a uint64.
func isWord[T any]() bool {
	t := reflect.TypeFor[T]()
	return t.Size() == 8 && (isSigned(t) || isUnsigned(t))
}

// OnBits makes a function of numbers into one of what BitsOf makes of them.
func OnBits[T any](f func(a, b T) T) func(a, b uint64) uint64 {
	if isWord[T]() {
		return *(*func(a, b uint64) uint64)(unsafe.Pointer(&f))
	}
	return func(a, b uint64) uint64 { return BitsOf(f(FromBits[T](a), FromBits[T](b))) }
}

// Emitter makes a function of an encoded key and a number's bits into one of the two themselves.
func Emitter[K, V any](keys *Key[K], f func(key string, bits uint64)) func(K, V) {
	switch {
	case keys.IsString() && isWord[V]():
		return *(*func(K, V))(unsafe.Pointer(&f))
	case keys.IsString():
		return func(key K, value V) { f(StringOf(key), BitsOf(value)) }
	}
	return func(key K, value V) { f(keys.Encode(key), BitsOf(value)) }
}

// Borrow returns a string that is valid for as long as b stays unchanged.
func Borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// A Slab makes copies of strings, many of which share one allocation.
type Slab struct{ copies strings.Builder }

// Copy returns a copy of s, which never changes.
func (b *Slab) Copy(s string) string {
	const slabSize = 64 << 10
	if b.copies.Cap()-b.copies.Len() < len(s) {
		b.copies.Reset()
		b.copies.Grow(max(slabSize, len(s)))
	}
	b.copies.WriteString(s)
	return b.copies.String()[b.copies.Len()-len(s):]
}

func isSigned(t reflect.Type) bool   { return reflect.Zero(t).CanInt() }
func isUnsigned(t reflect.Type) bool { return reflect.Zero(t).CanUint() }
func isFloat(t reflect.Type) bool    { return reflect.Zero(t).CanFloat() }

func isTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

func hasBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

// implements reports whether *t has the methods of I, and not merely by embedding:
// those of one field would lose the others.
func implements[I any](t reflect.Type) bool {
	has := func(t reflect.Type) bool {
		return t.Implements(reflect.TypeFor[I]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
	}
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface || !has(t) {
		return false
	}
	return t.Kind() != reflect.Struct ||
		!slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous && has(f.Type) })
}

func methodsAt[I any](t reflect.Type, p unsafe.Pointer) I {
	methods, _ := reflect.TypeAssert[I](reflect.NewAt(t, p))
	return methods
}

// load returns the unsigned number of this size at p.
func load(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

func loadSigned(p unsafe.Pointer, size uintptr) int64 {
	unused := 64 - 8*size
	return int64(load(p, size)) << unused >> unused
}

func loadFloat(p unsafe.Pointer, size uintptr) float64 {
	if size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

func store(p unsafe.Pointer, size uintptr, n uint64) {
	switch size {
	case 8:
		*(*uint64)(p) = n
	case 4:
		*(*uint32)(p) = uint32(n)
	case 2:
		*(*uint16)(p) = uint16(n)
	default:
		*(*uint8)(p) = uint8(n)
	}
}

// A place names a part of a type, for messages.
type place struct {
	root  reflect.Type
	field string
}

func (p place) in(field string) place {
	return place{p.root, strings.TrimPrefix(p.field+"."+field, ".")}
}

func (p place) refuse(t reflect.Type, why string) error {
	if p.field == "" {
		return fmt.Errorf("the type %v %s", p.root, why)
	}
	return fmt.Errorf("the field %s of %v, a %v, %s", p.field, p.root, t, why)
}
