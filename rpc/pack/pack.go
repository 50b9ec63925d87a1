// Package pack encodes the few messages that come with every task, where an encoder
// that works by reflection would cost more than the decisions that they carry.
//
// A type lists its fields once, in a function that is given a [Coder]. That function
// writes them or reads them, as the Coder does, so the two cannot drift apart.
// Fields go by position and bear no names.
package pack

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// ErrDamaged means that bytes are not what the same fields would have been written as.
var ErrDamaged = errors.New("a packed message is damaged")

// A Coder writes fields to Bytes, or reads them from there. It changes no field that
// it writes, and nothing that it reads refers to Bytes. The zero Coder writes.
type Coder struct {
	// Bytes has what was written, or what is yet to be read.
	Bytes   []byte
	reading bool
	err     error
}

// Reader returns a Coder that reads packed into fields, which must be zero.
func Reader(packed []byte) Coder { return Coder{Bytes: packed, reading: true} }

// Reads reports whether the Coder fills fields.
func (c *Coder) Reads() bool { return c.reading }

// Err returns ErrDamaged if any read has failed.
func (c *Coder) Err() error { return c.err }

// Reject marks what is being read as damaged. Later fields stay zero.
func (c *Coder) Reject() { c.Bytes, c.err = nil, ErrDamaged }

// Write adds bytes as they are, so that another encoder may end the message.
func (c *Coder) Write(p []byte) (int, error) {
	c.Bytes = append(c.Bytes, p...)
	return len(p), nil
}

// Int codes an integer of any kind, in fewer bytes the nearer it is to 0.
func Int[T ~int | ~int8 | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64](c *Coder, field *T) {
	if !c.reading {
		c.Bytes = binary.AppendVarint(c.Bytes, int64(*field))
	} else if number, size := binary.Varint(c.Bytes); size > 0 {
		*field, c.Bytes = T(number), c.Bytes[size:]
	} else {
		c.Reject()
	}
}

// Float codes a float64. A round one is short.
func Float(c *Coder, field *float64) {
	number := bits.ReverseBytes64(math.Float64bits(*field))
	if Int(c, &number); c.reading {
		*field = math.Float64frombits(bits.ReverseBytes64(number))
	}
}

// Bool codes a bool.
func Bool(c *Coder, field *bool) {
	var number int
	if *field {
		number = 1
	}
	if Int(c, &number); c.reading {
		*field = number != 0
	}
}

// Text codes a string or bytes.
func Text[T ~string | ~[]byte](c *Coder, field *T) {
	size := c.length(len(*field))
	if !c.reading {
		c.Bytes = append(c.Bytes, *field...)
	} else if size > 0 {
		*field, c.Bytes = T(string(c.Bytes[:size])), c.Bytes[size:]
	}
}

// List codes a slice. It reads into any room that the field has, which must be zeroed.
func List[S ~[]E, E any](c *Coder, field *S, each func(*E, *Coder)) {
	// A length that is a lie must not make the reader allocate much.
	const trusted = 64
	length := c.length(len(*field))
	for i := 0; i < length && c.err == nil; i++ {
		if c.reading {
			if i == cap(*field) {
				*field = slices.Grow(*field, min(length-i, max(i, trusted)))
			}
			*field = (*field)[:i+1]
		}
		each(&(*field)[i], c)
	}
}

// Map codes a map whose keys are text, in no order. An empty one is read as nil.
func Map[K ~string, V any](c *Coder, field *map[K]V, each func(*V, *Coder)) {
	entry := func(key K, value V) (K, V) {
		Text(c, &key)
		each(&value, c)
		return key, value
	}
	length := c.length(len(*field))
	if !c.reading {
		for key, value := range *field {
			entry(key, value)
		}
	} else if length > 0 {
		for *field = map[K]V{}; length > 0 && c.err == nil; length-- {
			key, value := entry("", *new(V))
			(*field)[key] = value
		}
	}
}

// Optional codes a pointer, which may be nil.
func Optional[T any](c *Coder, field **T, fields func(*T, *Coder)) {
	present := *field != nil
	if Bool(c, &present); present {
		if c.reading {
			*field = new(T)
		}
		fields(*field, c)
	}
}

// length codes how many elements follow, each of which takes at least a byte.
func (c *Coder) length(n int) int {
	if Int(c, &n); c.reading && (n < 0 || n > len(c.Bytes)) {
		c.Reject()
		return 0
	}
	return n
}
