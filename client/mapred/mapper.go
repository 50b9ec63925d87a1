package mapred

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"howdah/client/mapred/format"
	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

// A Mapper is the map step for one of a job's inputs, and the format of that input.
type Mapper[K, V any] struct {
	run        func(t *Task[K, V], in *mapInput) error
	splittable bool
	err        error
}

// MapFunc makes a Mapper that calls f with each record.
func MapFunc[K, V, T any](from format.Format[T], f func(t *Task[K, V], record T) error) Mapper[K, V] {
	return newMapper(from, func(t *Task[K, V], in *mapInput) error {
		if in.skipper.budget > 0 {
			return feed(t, in, from, forgiving(t, in, f))
		}
		return feed(t, in, from, f)
	})
}

var errStopped = errors.New("the map reads no further")

// MapAll makes a Mapper that calls f once in each task, to range once over its
// records. So f can set up before its loop, and tear down or emit after it.
func MapAll[K, V, T any](from format.Format[T], f func(t *Task[K, V], records iter.Seq[T]) error) Mapper[K, V] {
	return newMapper(from, func(t *Task[K, V], in *mapInput) error {
		ranged := false
		return f(t, func(yield func(T) bool) {
			if ranged {
				panic("a map's records can be ranged over only once")
			}
			ranged = true
			err := feed(t, in, from, func(_ *Task[K, V], record T) error {
				if !yield(record) {
					return errStopped
				}
				return nil
			})
			if !errors.Is(err, errStopped) {
				t.fail(err)
			}
		})
	})
}

func newMapper[K, V, T any](from format.Format[T], run func(*Task[K, V], *mapInput) error) Mapper[K, V] {
	return Mapper[K, V]{run, from.Splittable, checkReadable(from)}
}

func checkReadable[T any](f format.Format[T]) error {
	if f.Open == nil {
		return errors.New("a format that is read needs an Open")
	}
	return f.Err
}

// A mapInput is how far a map has got in its split.
type mapInput struct {
	split rpc.Split
	// position is set while the job's own code has a record.
	position func() string
	skipper  skipper
}

func (m Mapper[K, V]) mapSplit(t *Task[K, V], split rpc.Split) error {
	in := &mapInput{split: split, skipper: skipper{task: t.task, budget: conf.SkipRecords.Get(t.task.Conf)}}
	err := child.Guard(func() error { return m.run(t, in) })
	if err != nil && in.position != nil {
		err = fmt.Errorf("%s: %w", in.position(), err)
	}
	t.task.CountMapInput(t.read)
	return cmp.Or(t.failure(), err, in.skipper.close())
}

// feed calls f with each record of the split.
func feed[K, V, T any](t *Task[K, V], in *mapInput, from format.Format[T], f func(*Task[K, V], T) error) error {
	return eachReader(t.Attempt, in.split, from, func(records format.Reader[T]) error {
		for {
			in.position = records.Position
			if err := feedFrom(t, records, f); err != nil {
				return err
			}
			in.position = nil
			if err := records.Err(); err == nil || t.failure() != nil {
				return t.failure()
			} else if err := in.skipper.skipUndecodable(records, err); err != nil {
				return err
			}
			t.read++
		}
	})
}

// readsOn is a sign of progress too.
func (a *Attempt) readsOn() bool {
	a.task.Beat()
	return a.read < a.mostRead && a.err == nil && a.sink.Err() == nil
}

func feedFrom[K, V, T any](t *Task[K, V], records format.Reader[T], f func(*Task[K, V], T) error) error {
	for a := t.Attempt; a.readsOn(); {
		record, ok := records.Next()
		if !ok {
			break
		}
		a.read++
		if err := f(t, record); err != nil {
			return err
		}
	}
	return nil
}
