package mapred

import (
	"cmp"
	"fmt"
	"iter"

	"howdah/client/mapred/internal/wire"
	"howdah/tasktracker/child"
	"howdah/tasktracker/segment"
)

// A Reducer is the reduce step of a job whose maps emit K and V.
type Reducer[K, V any] struct {
	run func(values *Values[K, V]) error
	err error
}

// ReduceFunc makes a Reducer that calls f with each key, and may emit other types
// than it takes. With [Job.GroupBy], the key is the first of its group.
func ReduceFunc[K, V, OutK, OutV any](f func(t *Task[OutK, OutV], key K, values *Values[K, V]) error) Reducer[K, V] {
	return newReducer(func(t *Task[OutK, OutV], values *Values[K, V]) error {
		for values.nextGroup() {
			if err := f(t, values.keys.Decode(values.first), values); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReduceAll makes a Reducer that calls f once in each task, to range over its keys.
// So f can set up before its loop, and tear down or emit after it.
func ReduceAll[K, V, OutK, OutV any](f func(t *Task[OutK, OutV], groups iter.Seq2[K, *Values[K, V]]) error) Reducer[K, V] {
	return newReducer(func(t *Task[OutK, OutV], values *Values[K, V]) error {
		return f(t, func(yield func(K, *Values[K, V]) bool) {
			for values.nextGroup() && yield(values.keys.Decode(values.first), values) {
			}
		})
	})
}

func newReducer[K, V, OutK, OutV any](run func(*Task[OutK, OutV], *Values[K, V]) error) Reducer[K, V] {
	return Reducer[K, V]{
		run: func(values *Values[K, V]) error {
			return run(&Task[OutK, OutV]{values.attempt, emitToOutput[OutK, OutV](values.attempt)}, values)
		},
		err: cmp.Or(checkValue[OutK](), checkValue[OutV]()),
	}
}

func (r Reducer[K, V]) reduce(values *Values[K, V]) error {
	err := child.Guard(func() error { return r.run(values) })
	if err != nil && values.inGroup {
		return fmt.Errorf("key %.80q: %w", spellGroup(values.keys.Decode(values.first), len(values.groupBy)), err)
	}
	values.attempt.task.CountReduceInput(values.groups, values.read)
	values.attempt.task.Load = values.load()
	return err
}

// Values is the values of one key, or of one group of keys. They come in the order
// of their keys, and then of the input. They stream from disk, so there may be more
// of them than fit in memory; each can be read once, and only until the next key.
type Values[K, V any] struct {
	groupReader
	keys    *wire.Key[K]
	values  *wire.Value[V]
	groupBy []string
	combine func(a, b V) V
}

func newValues[K, V any](a *Attempt, in *segment.Merger, groupBy []string, combine func(a, b V) V) *Values[K, V] {
	v := &Values[K, V]{groupReader{attempt: a, merger: in}, planned(wire.NewKey[K](groupBy)), planned(wire.NewValue[V]()), groupBy, combine}
	if v.keys.Grouped() {
		v.groupOf = v.keys.Group
	}
	return v
}

// All yields the values that have not been read yet.
func (v *Values[K, V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for v.more && yield(v.next()) {
		}
	}
}

// Keyed is All, with each value's own key. Those differ if the job has a GroupBy.
func (v *Values[K, V]) Keyed() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for v.more && yield(v.keys.Decode(v.merger.Key()), v.next()) {
		}
	}
}

// next requires more.
func (v *Values[K, V]) next() V {
	value := v.values.Decode(v.nextEncoded())
	for v.combine != nil && v.sameKey {
		value = v.combine(value, v.values.Decode(v.nextEncoded()))
	}
	return value
}
