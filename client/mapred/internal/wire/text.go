package wire

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"
)

// A Text spells values out as columns. A struct has a column for each field, so
// one with no fields has none. Bytes are written as they are, a nil pointer as
// nothing, and any other slice, array, map or pointer as JSON.
type Text[T any] struct {
	isString  bool
	columns   []column
	separator string
	slot      T // as in Key
}

type column struct {
	offset uintptr
	spell  speller
}

type speller func(to []byte, p unsafe.Pointer) []byte

// NewText plans for T, with a separator between its columns.
func NewText[T any](separator string) (*Text[T], error) {
	t := reflect.TypeFor[T]()
	columns, err := columnsOf(t, place{root: t}, 0)
	return &Text[T]{isString: t.Kind() == reflect.String, columns: columns, separator: separator}, err
}

// IsString reports whether T is a string.
func (t *Text[T]) IsString() bool { return t.isString }

// Empty reports whether T has no columns.
func (t *Text[T]) Empty() bool { return len(t.columns) == 0 }

// Append spells out a value.
func (t *Text[T]) Append(to []byte, value T) []byte {
	if t.isString {
		return append(to, StringOf(value)...)
	}
	t.slot = value
	for i, c := range t.columns {
		if i > 0 {
			to = append(to, t.separator...)
		}
		to = c.spell(to, unsafe.Add(unsafe.Pointer(&t.slot), c.offset))
	}
	return to
}

func columnsOf(t reflect.Type, at place, offset uintptr) (columns []column, err error) {
	if spell := spellerOf(t); spell != nil {
		return []column{{offset, spell}}, nil
	}
	if t.Kind() != reflect.Struct {
		if hidesFields(t, nil) {
			return nil, at.refuse(t, "is written as JSON, which would leave out its unexported fields; export them")
		}
		return []column{{offset, marshalled(t, func(p unsafe.Pointer) ([]byte, error) {
			if t.Kind() == reflect.Pointer && *(*unsafe.Pointer)(p) == nil {
				return nil, nil
			}
			return json.Marshal(reflect.NewAt(t, p).Interface())
		})}}, nil
	}
	for field := range t.Fields() {
		more, err := columnsOf(field.Type, at.in(field.Name), offset+field.Offset)
		if err != nil {
			return nil, err
		}
		columns = append(columns, more...)
	}
	return columns, nil
}

// spellerOf returns nil unless t is one plain column.
func spellerOf(t reflect.Type) speller {
	switch size := t.Size(); {
	case t.Kind() == reflect.String:
		return func(to []byte, p unsafe.Pointer) []byte { return append(to, *(*string)(p)...) }
	case t.Kind() == reflect.Bool:
		return func(to []byte, p unsafe.Pointer) []byte { return strconv.AppendBool(to, *(*bool)(p)) }
	case isSigned(t):
		return func(to []byte, p unsafe.Pointer) []byte { return strconv.AppendInt(to, loadSigned(p, size), 10) }
	case isUnsigned(t):
		return func(to []byte, p unsafe.Pointer) []byte { return strconv.AppendUint(to, load(p, size), 10) }
	case isFloat(t):
		return func(to []byte, p unsafe.Pointer) []byte {
			return strconv.AppendFloat(to, loadFloat(p, size), 'f', -1, 8*int(size))
		}
	case isTime(t):
		return func(to []byte, p unsafe.Pointer) []byte { return (*time.Time)(p).AppendFormat(to, time.RFC3339Nano) }
	case implements[encoding.TextMarshaler](t):
		return marshalled(t, func(p unsafe.Pointer) ([]byte, error) { return methodsAt[encoding.TextMarshaler](t, p).MarshalText() })
	case hasBytes(t) && t.Kind() == reflect.Array:
		return memoryStep(size).encode
	case hasBytes(t):
		return func(to []byte, p unsafe.Pointer) []byte { return append(to, *(*[]byte)(p)...) }
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		if spell := spellerOf(t.Elem()); spell != nil {
			return func(to []byte, p unsafe.Pointer) []byte {
				if p = *(*unsafe.Pointer)(p); p == nil {
					return to
				}
				return spell(to, p)
			}
		}
	}
	return nil
}

func marshalled(t reflect.Type, marshal func(unsafe.Pointer) ([]byte, error)) speller {
	return func(to []byte, p unsafe.Pointer) []byte {
		text, err := marshal(p)
		if err != nil {
			panic(fmt.Errorf("cannot write a %v as text: %w", t, err))
		}
		return append(to, text...)
	}
}

// HidesFields reports whether JSON would leave out some of a T.
func HidesFields[T any]() bool { return hidesFields(reflect.TypeFor[T](), nil) }

func hidesFields(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) || implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t) {
		return false
	}
	switch within = append(within, t); t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return hidesFields(t.Elem(), within)
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
			return !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct) || hidesFields(f.Type, within)
		})
	}
	return false
}
