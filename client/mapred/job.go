package mapred

import (
	"howdah/client/mapred/format"
	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

// A Job maps records to keys of K and values of V, sorts those by key, and reduces
// each key's values. What its last step emits becomes lines of "key TAB value",
// with a column for each field of a struct; [Output] writes other formats.
//
// A key is a string, a number, a bool, a []byte, a time.Time, or a struct or an
// array of those. A struct orders by its first field, then by its second, and so
// on; the tag `mapred:"desc"` reverses a field. A value may also have slices, maps
// and pointers, and types with MarshalBinary. Fields need not be exported.
type Job[K, V any] struct {
	// Name identifies the job within its program.
	Name string

	// Map is called with each line of the input, without its ending.
	// An error or a panic fails the attempt, and is shown to the user.
	Map func(t *Task[K, V], line string) error
	// Mappers stands in place of Map, to read another format or several inputs.
	Mappers []Mapper[K, V]
	// MapOnly writes what the maps emit, unsorted.
	MapOnly bool

	// Combine, if set, merges a key's values into one, which is all that Reduce gets
	// of them. Much of that is done before the sort, in any grouping, so it must be
	// associative; a always stems from earlier input than b.
	Combine func(a, b V) V

	// GroupBy names the first fields of the key. Keys that agree in them go to one
	// call of the reducer, in the order of their other fields: a secondary sort.
	GroupBy []string
	// Partition, if set, says which reducer takes a key, from 0 to reduces-1.
	// With GroupBy, the key's other fields are zero.
	Partition func(key K, reduces int) int
	// TotalOrder makes the output files, taken in the order of their names, one
	// sorted whole. To choose their ranges, the driver maps a sample of the input
	// and discards the output.
	TotalOrder bool

	// Reduce, if set, is called with each key and its values; see [ReduceFunc].
	// If not, each key is written with each of its values.
	Reduce Reducer[K, V]

	// Outputs lists each [Output] that the job's tasks write to.
	Outputs []Destination
	// Committer is for a job whose effects reach beyond its files.
	Committer Committer
}

// None is the key or the value of a job that has no use for one. It takes no
// bytes, and no column in a line.
type None = struct{}

// A Committer ties outside effects, such as rows in a database, to a job's fate.
// Each function is optional, runs in a task of its own, and may be run again after
// a failure, even while an earlier try still runs. So it must be repeatable.
//
// Any number of a task's attempts may run. To tell Commit what to make final, an
// attempt writes to an [Output]: only one attempt of each task has its files published.
type Committer struct {
	// Setup runs before any map.
	Setup func(a *Attempt) error
	// Commit runs once the job's files are published, and is given their paths. If it
	// fails four times, the files stay, Abort runs, and the job fails.
	Commit func(a *Attempt, files []string) error
	// Abort runs if the job fails or is killed, perhaps without Setup having run.
	Abort func(a *Attempt) error
}

// A Definition is a [Job] of any types.
type Definition interface {
	// String returns its Name.
	String() string
	outline() (outline, error)
	compile(plan *rpc.Plan, settings *conf.Config) child.Job
	// sampler returns a function that maps a split, and passes on each record's
	// group and size.
	sampler(take func(group string, size int)) func(*Attempt, rpc.Split) error
}

// An outline is what the driver needs to know of a job.
type outline struct {
	// splittable has an element for each mapper.
	splittable                  []bool
	mapOnly, totalOrder, writes bool
}

// String returns the Name.
func (j Job[K, V]) String() string { return j.Name }

func (j Job[K, V]) mappers() []Mapper[K, V] {
	if j.Map != nil {
		return []Mapper[K, V]{MapFunc(format.Lines, j.Map)}
	}
	return j.Mappers
}
