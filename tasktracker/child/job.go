package child

import (
	"iter"

	"howdah/rpc"
	"howdah/store/format"
	"howdah/tasktracker/segment"
	"howdah/tasktracker/sorting"
)

// A Job is a user's code, as the runtime sees it: on records that are bytes.
// Map is called for each piece of a split. It and Reduce count the records that they read.
type Job struct {
	Map    func(task *Task, in format.Reader, out Sink) error
	Reduce func(task *Task, in *segment.Merger, out Sink) error
	// MapSplit, if set, stands in place of Map, and opens the pieces itself.
	MapSplit func(task *Task, split rpc.Split, out Sink) error
	// Keyed says that Map asks for the keys that it wants, and is done with a record
	// when it reads the next. Otherwise it gets lines, which it may keep.
	Keyed bool
	// SideFiles says that even a map whose output is sorted needs a Task.SideDir.
	SideFiles bool
	// LazyPart makes no part file for a task that emits nothing.
	LazyPart  bool
	Committer Committer

	// Partitioner, if set, is given the plan's, and returns the one to use.
	Partitioner func(usual sorting.Partitioner) sorting.Partitioner

	// These are as in sorting.Options.
	Combiner       segment.Combiner
	CombineNumbers func(a, b uint64) uint64
	CombineBatch   func(task *Task, partition int, batch iter.Seq2[string, string], put sorting.Put) error
}

// A Committer has optional, repeatable steps for the setup and cleanup tasks. Each
// follows that step's work on the job's files.
type Committer struct{ Setup, Commit, Abort func(*Task) error }

// A Sink takes what a task emits. In a map or a reduce, exactly one of its fields is set.
type Sink struct {
	Sorter *sorting.Sorter // on the way to the reducers
	Output format.Writer   // the job's output
}

// Err returns the sink's failure, if there has been one.
func (s Sink) Err() error {
	if s.Sorter != nil {
		return s.Sorter.Err()
	} else if s.Output != nil {
		return s.Output.Err()
	}
	return nil
}

// CountMapInput records what a Map has read.
func (t *Task) CountMapInput(records int64) {
	t.CountOwn(rpc.FrameworkGroup, "Map input records", records)
}

// CountReduceInput records what a Reduce has read.
func (t *Task) CountReduceInput(groups, records int64) {
	t.CountOwn(rpc.FrameworkGroup, "Reduce input groups", groups)
	t.CountOwn(rpc.FrameworkGroup, "Reduce input records", records)
}
