package streaming

import (
	"cmp"
	"iter"
	"strings"

	"howdah/rpc"
	"howdah/store/format"
	"howdah/store/text"
	"howdah/tasktracker/child"
	"howdah/tasktracker/segment"
	"howdah/tasktracker/sorting"
)

func (j *Job) runMap(task *child.Task, in format.Reader, sink child.Sink) error {
	if len(j.commands) > 0 {
		if err := j.workDir.refresh(task.WorkDir, task.Split.Number > 0); err != nil {
			return err
		}
	}
	// No job is to run all its maps only to find that it has no reducer.
	if task.Attempt.Task.Index == 0 && task.Split.Number == 0 {
		for _, c := range j.commands {
			if _, err := c.locate(task); err != nil {
				return err
			}
		}
	}
	if sink.Sorter == nil {
		return j.mapInto(task, in, sink.Output)
	}
	sorter := &toSorter{keying: j.keys, put: sink.Sorter.AddTo, err: sink.Sorter.Err}
	defer func() { task.CountOwn(rpc.FrameworkGroup, "Map output bytes", sorter.bytes) }()
	if !j.countsRepeats {
		return j.mapInto(task, in, sorter)
	}
	repeats, err := newRepeatCounter(sorter, task.SortMemory)
	if err != nil {
		return err
	}
	err = j.mapInto(task, in, repeats)
	repeats.stop()
	task.CountOwn(rpc.FrameworkGroup, child.MapOutputRecords, repeats.saved)
	if j.combiner != nil {
		task.CountOwn(rpc.FrameworkGroup, child.CombineInputRecords, repeats.saved)
	}
	return err
}

func (j *Job) mapInto(task *child.Task, in format.Reader, out format.Emitter) (err error) {
	var read int64
	if c, ok := j.mapper.(*command); ok && c.valuesOnly {
		err = c.pipe(task, func(to *text.Writer) { read = feedValues(in, to) }, out)
	} else {
		err = j.mapper.run(task, func(yield func(string, run) bool) {
			for value, ok := in.Next(); ok; value, ok = in.Next() {
				task.Beat()
				if read++; !yield(in.Key(), run{value, 1}) {
					return
				}
			}
		}, out)
	}
	task.CountMapInput(read)
	// Input that was cut short may be why the mapper failed.
	return cmp.Or(in.Err(), out.Err(), err)
}

// feedValues writes each value as a line: where it can, many at a time.
func feedValues(in format.Reader, to *text.Writer) (read int64) {
	lines, _ := in.(*text.Reader)
	for to.Err() == nil {
		if lines != nil {
			if block := lines.NextBlock(); block != "" {
				count := int64(strings.Count(block, "\n"))
				to.PassBlock(lines, block, count)
				read += count
				continue
			}
		}
		value, ok := in.Next()
		if !ok {
			break
		}
		read++
		to.End(append(to.Begin(), value...))
	}
	return read
}

// strayRecords counts those whose key may reach more than one reducer.
const strayRecords = "Combine output records with another reducer's key"

func (j *Job) runCombiner(task *child.Task, partition int, batch iter.Seq2[string, string], put sorting.Put) error {
	in := func(yield func(string, run) bool) {
		for key, value := range batch {
			if j.keys.decode != nil {
				key = j.keys.decode(key)
			}
			if !yield(key, j.runOf(value)) {
				return
			}
		}
	}
	// As in Hadoop, what it prints goes to the reducer of what it read: one such as
	// `uniq -c` changes the keys, and its reducer still needs all the counts of a line.
	var strays int64
	out := &toSorter{keying: j.keys, put: put, err: func() error { return nil }} // the sorter keeps its own failures
	out.partition = func(key string) int {
		if j.keys.partition(key) != partition {
			strays++
		}
		return partition
	}
	err := j.combiner.run(task, in, out)
	if strays > 0 {
		task.CountOwn(rpc.FrameworkGroup, strayRecords, strays)
	}
	return err
}

func (j *Job) runReduce(task *child.Task, in *segment.Merger, out format.Emitter) error {
	if c, ok := j.reducer.(*command); ok {
		if in.Lend(); !in.Valid() {
			task.CountReduceInput(0, 0)
			return c.runUnheard(task)
		}
	}
	var groups, read int64
	err := j.reducer.run(task, func(yield func(string, run) bool) {
		for sameKey := false; in.Valid(); sameKey = in.Advance() {
			key := in.Key()
			if j.keys.decode != nil {
				key = j.keys.decode(key)
			}
			if !sameKey {
				groups++
			}
			task.Beat()
			next := j.runOf(in.Value())
			if read += next.count; !yield(key, next) {
				return
			}
		}
	}, out)
	task.CountReduceInput(groups, read)
	return cmp.Or(out.Err(), err)
}
