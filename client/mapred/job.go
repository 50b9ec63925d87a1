package mapred

import (
	"iter"

	"howdah/tasktracker/child"
)

// Scalar is the types that keys and values may have.
// Strings are ordered by their bytes, and numbers by their value.
type Scalar interface {
	~string | ~int | ~int64 | ~uint | ~uint64 | ~float64
}

// A Job turns lines of text into lines of "key TAB value", ordered by key within
// each output file. K and V are the types that its maps emit.
type Job[K, V Scalar] struct {
	// Name identifies the job within its program.
	Name string

	// Map is called with each line of the input, without its ending.
	// An error or a panic fails the attempt, and is shown to the user.
	Map func(t *Task[K, V], line string) error

	// Combine, if set, merges two values of one key, so that less is sorted and
	// sent. It may be called any number of times, so it must be associative;
	// a always stems from earlier input than b.
	Combine func(a, b V) V

	// Reduce, if set, is called with each key and its values; see [ReduceFunc].
	// If not, each key is written with its combined value or, if there is no
	// Combine either, with each of its values.
	Reduce Reducer[K, V]

	// TotalOrder makes the output files, taken in the order of their names, one
	// sorted whole. To choose their ranges, the driver calls Map on a sample of the
	// input and discards the output.
	TotalOrder bool
}

// A Definition is a [Job] of any types.
type Definition interface {
	name() string
	compile() child.Job
	// sampler returns a mapper that passes its encoded keys to take,
	// or nil if the job needs no sample.
	sampler(task *child.Task, take func(key string)) func(line string) error
	check(reduces int) error
}

// A Reducer is the reduce step of a job whose maps emit K and V.
type Reducer[K, V Scalar] struct {
	start func(task *child.Task, values *Values[V], out child.Sink) func(key K) error
}

// ReduceFunc makes a Reducer of a function, which may emit other types than it takes.
func ReduceFunc[K, V, OutK, OutV Scalar](reduce func(t *Task[OutK, OutV], key K, values *Values[V]) error) Reducer[K, V] {
	return Reducer[K, V]{func(task *child.Task, values *Values[V], out child.Sink) func(K) error {
		t := newTask[OutK, OutV](task, out)
		return func(key K) error { return reduce(t, key, values) }
	}}
}

// Values is the values of one key, in the order of the input that they came
// from. They stream from disk, so there may be more of them than fit in memory.
type Values[V Scalar] struct {
	group *child.Group
	codec codec[V]
}

// All yields the values that have not been read yet. Each can be read once, and
// only until the reduce function returns.
func (v *Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for value, ok := v.next(); ok && yield(value); value, ok = v.next() {
		}
	}
}

func (v *Values[V]) next() (value V, ok bool) {
	encoded, ok := v.group.Next()
	if ok {
		value = v.codec.decodeValue(encoded)
	}
	return value, ok
}
