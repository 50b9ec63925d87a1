package mapred

import (
	"fmt"

	"howdah/client"
	"howdah/client/mapred/internal/wire"
	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
	"howdah/tasktracker/segment"
	"howdah/tasktracker/sorting"
)

// This file joins a typed Job to the runtime, which knows only bytes.

func (j Job[K, V]) compile(plan *rpc.Plan, settings *conf.Config) child.Job {
	mappers, reducer, groupBy := j.mappers(), j.Reduce, j.GroupBy
	if reducer.run == nil {
		reducer, groupBy = defaultReduce[K, V](), nil
	}
	compiled := child.Job{
		MapSplit: func(task *child.Task, split rpc.Split, out child.Sink) error {
			return j.attempt(task, out, func(a *Attempt) error {
				t := &Task[K, V]{Attempt: a}
				if out.Sorter != nil {
					t.emit = emitToSorter[K, V](out.Sorter, j.Combine != nil)
				} else {
					t.emit = emitToOutput[K, V](a)
				}
				return mappers[split.Source].mapSplit(t, split)
			})
		},
		Reduce: func(task *child.Task, in *segment.Merger, out child.Sink) error {
			return j.attempt(task, out, func(a *Attempt) error { return reducer.reduce(newValues[K, V](a, in, groupBy, j.Combine)) })
		},
		SideFiles: len(j.Outputs) > 0 || conf.SkipRecords.Get(settings) > 0,
		LazyPart:  len(j.Outputs) > 0,
		Committer: j.Committer.compile(plan.Output),
	}
	if plan.Reduces > 0 {
		compiled.Partitioner = j.partitioner(plan.Reduces)
	}
	if combine := j.Combine; combine != nil {
		values := planned(wire.NewValue[V]())
		compiled.Combiner = &combiner[V]{combine: combine, values: values}
		if values.IsNumber() {
			compiled.CombineNumbers = wire.OnBits(combine)
		}
	}
	return compiled
}

// attempt has work done with the job's Outputs open.
func (j Job[K, V]) attempt(task *child.Task, out child.Sink, work func(*Attempt) error) error {
	a := newAttempt(task, out)
	for _, output := range j.Outputs {
		writer := output.open(a)
		defer writer.release()
		a.outputs = append(a.outputs, writer)
	}
	if err := work(a); err != nil {
		return err
	}
	for i := 0; i < len(a.outputs) && a.failure() == nil; i++ {
		a.fail(a.outputs[i].close())
	}
	return a.failure()
}

// defaultReduce emits each value.
func defaultReduce[K, V any]() Reducer[K, V] {
	return newReducer(func(t *Task[K, V], values *Values[K, V]) error {
		for values.nextGroup() {
			for key := values.keys.Decode(values.first); values.more; {
				t.emit(key, values.next())
			}
		}
		return nil
	})
}

func (j Job[K, V]) partitioner(reduces int) func(usual sorting.Partitioner) sorting.Partitioner {
	keys := planned(wire.NewKey[K](j.GroupBy))
	var slab wire.Slab // Partition may keep its key
	return func(usual sorting.Partitioner) sorting.Partitioner {
		switch {
		case j.Partition != nil:
			return func(encoded string) int {
				key := keys.DecodeGroup(slab.Copy(encoded))
				partition := j.Partition(key, reduces)
				if partition < 0 || partition >= reduces {
					panic(fmt.Sprintf("Partition gave %d for the key %.80q, but the reducers are 0 to %d", partition, spell(key), reduces-1))
				}
				return partition
			}
		case keys.Grouped() && reduces > 1:
			return func(encoded string) int { return usual(keys.Group(encoded)) }
		}
		return usual
	}
}

// spell gives a key as text, for messages.
func spell[K any](key K) []byte { return planned(wire.NewText[K](", ")).Append(nil, key) }

func (j Job[K, V]) sampler(take func(group string, size int)) func(*Attempt, rpc.Split) error {
	mappers, keys, values := j.mappers(), planned(wire.NewKey[K](j.GroupBy)), planned(wire.NewValue[V]())
	emit := func(key K, value V) {
		encoded := keys.Encode(key)
		take(keys.Group(encoded), len(encoded)+len(values.Encode(value)))
	}
	return func(a *Attempt, split rpc.Split) error {
		return mappers[split.Source].mapSplit(&Task[K, V]{a, emit}, split)
	}
}

// A combiner applies Job.Combine to encoded values.
type combiner[V any] struct {
	combine func(a, b V) V
	values  *wire.Value[V]
	result  V
	slab    wire.Slab
}

func (c *combiner[V]) Start(value string) { c.result = c.decode(value) }
func (c *combiner[V]) Add(value string)   { c.result = c.combine(c.result, c.decode(value)) }
func (c *combiner[V]) Result() string     { return c.values.Encode(c.result) }

// decode copies strings out of the sort buffer, since Combine may keep them.
func (c *combiner[V]) decode(value string) V {
	if !c.values.IsNumber() {
		value = c.slab.Copy(value)
	}
	return c.values.Decode(value)
}

func (c Committer) compile(output string) child.Committer {
	hook := func(call func(*Attempt) error) func(*child.Task) error {
		if call == nil {
			return nil
		}
		return func(task *child.Task) error { return call(newAttempt(task, child.Sink{})) }
	}
	compiled := child.Committer{Setup: hook(c.Setup), Abort: hook(c.Abort)}
	if c.Commit != nil {
		compiled.Commit = hook(func(a *Attempt) (err error) {
			var files []client.InputFile
			if output != "" {
				if files, err = listTree(a.task.Files, a.task.Conf, pinned(output)); err != nil {
					return err
				}
			}
			paths := make([]string, len(files))
			for i, file := range files {
				paths[i] = file.Path
			}
			return c.Commit(a, paths)
		})
	}
	return compiled
}
