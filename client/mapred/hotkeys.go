package mapred

import (
	"fmt"
	"reflect"
	"strings"

	"howdah/rpc"
)

// hotKeys keeps the encoded keys of a reduce's largest groups, the greatest first.
type hotKeys struct {
	top [3]struct {
		key     string
		records int64
	}
	counted int64 // the records of the groups so far
}

// endGroup is told how many records the reduce has read in all. For nearly every
// group it only compares two numbers.
func (h *hotKeys) endGroup(key string, read int64) {
	if records := read - h.counted; records > h.top[len(h.top)-1].records {
		h.admit(key, records)
	}
	h.counted = read
}

func (h *hotKeys) admit(key string, records int64) {
	i := len(h.top) - 1
	for ; i > 0 && records > h.top[i-1].records; i-- {
		h.top[i] = h.top[i-1]
	}
	h.top[i].key, h.top[i].records = key, records
}

// load describes the groups that have ended.
func (v *Values[K, V]) load() rpc.ReduceLoad {
	load := rpc.ReduceLoad{Records: v.read}
	for _, hot := range v.hot.top {
		if hot.records > 0 {
			text := fmt.Sprintf("%.60s", spellGroup(v.keys.Decode(hot.key), len(v.groupBy)))
			load.Hottest = append(load.Hottest, rpc.HotKey{Text: text, Records: hot.records})
		}
	}
	return load
}

// spellGroup is spell for a key's first fields, or for all if that number is 0.
func spellGroup[K any](key K, fields int) []byte {
	if fields == 0 {
		return spell(key)
	}
	texts := make([]string, fields)
	for i := range texts {
		texts[i] = fmt.Sprint(reflect.ValueOf(key).Field(i))
	}
	return []byte(strings.Join(texts, ", "))
}
