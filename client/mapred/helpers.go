package mapred

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
)

// Sum is a [Job.Combine] that adds. It panics if integers overflow, which fails
// the job where plain addition would give a wrong total.
func Sum[N ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64](a, b N) N {
	sum := a + b
	if b > 0 && sum < a || b < 0 && sum > a {
		panic(overflow[N]{a, b})
	}
	return sum
}

// An overflow is worded only when it is printed, which leaves Sum small enough to inline.
type overflow[N any] struct{ a, b N }

func (o overflow[N]) Error() string {
	return fmt.Sprintf("the sum of %v and %v overflows %T", o.a, o.b, o.a)
}

// Words yields the parts of line that lie between ASCII white space.
// It looks at eight bytes at a time, where [strings.FieldsSeq] decodes each rune.
func Words(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inWord := 0, uint64(0)
		// One bit stands for each byte of a window, and those past the end are spaces.
		for base := 0; base <= len(line); base += 64 {
			letters := nonSpaces(line, base)
			previous := letters<<1 | inWord
			starts, ends := letters&^previous, previous&^letters
			for ; ends != 0; ends &= ends - 1 {
				if inWord == 0 {
					start, starts = base+bits.TrailingZeros64(starts), starts&(starts-1)
				}
				inWord = 0
				if !yield(line[start : base+bits.TrailingZeros64(ends)]) {
					return
				}
			}
			if starts != 0 {
				start, inWord = base+bits.TrailingZeros64(starts), 1
			}
		}
	}
}

// nonSpaces has bit i set if line has a byte at base+i that is not white space.
func nonSpaces(line string, base int) (mask uint64) {
	window := line[base:min(base+64, len(line))]
	whole := len(window) &^ 7
	for i := 0; i < whole; i += 8 {
		mask |= nonSpacesOf8(window[i:]) << (i & 63)
	}
	switch rest := len(window) - whole; {
	case rest > 0 && len(line) >= 8: // a load that overlaps what came before
		mask |= nonSpacesOf8(line[len(line)-8:]) >> (8 - rest) << (whole & 63)
	case rest > 0:
		padded := []byte("        ")
		copy(padded, window)
		mask = nonSpacesOf8(string(padded))
	}
	return mask
}

func nonSpacesOf8(s string) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	x := binary.LittleEndian.Uint64([]byte(s[:8]))
	low := x &^ tops
	// Each sum carries into a byte's top bit exactly when the byte is at least a bound.
	notBlank := low ^ ' '*ones + 0x7f*ones
	control := (low + (0x80-'\t')*ones) &^ (low + (0x80-'\r'-1)*ones)
	// The multiplication gathers the eight top bits in the highest byte.
	return (notBlank&^control | x) & tops * 0x0002040810204081 >> 56
}
