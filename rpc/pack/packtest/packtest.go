// Package packtest checks lists of fields.
package packtest

import (
	"fmt"
	"reflect"
	"testing"

	"howdah/rpc/pack"
)

// Complete fails unless a T with every field set is read as it was written, and is
// found damaged wherever it is cut short.
func Complete[T any](t *testing.T, fields func(*T, *pack.Coder)) {
	t.Helper()
	var want T
	fill(reflect.ValueOf(&want).Elem(), new(int))
	var written pack.Coder
	fields(&want, &written)
	for size := range len(written.Bytes) + 1 {
		var got T
		reader := pack.Reader(written.Bytes[:size])
		fields(&got, &reader)
		if size < len(written.Bytes) && reader.Err() == nil {
			t.Errorf("%d bytes of a %T passed for all %d", size, got, len(written.Bytes))
		}
		if size == len(written.Bytes) && (reader.Err() != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("a field of %T is not packed (%v):\n got %+v\nwant %+v", got, reader.Err(), got, want)
		}
	}
}

// fill gives each field a value of its own.
func fill(v reflect.Value, count *int) {
	*count++
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, count)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), count)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), count)
		fill(v.Index(1), count)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, count)
		fill(value, count)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.String:
		v.SetString(fmt.Sprint("not UTF-8 \xff", *count))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(1 / float64(*count))
	default:
		v.Set(reflect.ValueOf(-*count).Convert(v.Type()))
	}
}
