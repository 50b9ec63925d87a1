package mapred

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"

	"howdah/client/mapred/internal/wire"
	stored "howdah/store/format"
	"howdah/tasktracker/child"
	"howdah/tasktracker/sorting"
)

// A Task is a running map or reduce, which emits keys of K and values of V.
type Task[K, V any] struct {
	*Attempt
	emit func(K, V)
}

// Emit outputs a record, after which the caller may change what it points to. It
// is not safe for concurrent use. If the record cannot be written, the attempt
// fails when the current call of Map or Reduce returns.
func (t *Task[K, V]) Emit(key K, value V) { t.emit(key, value) }

// An Attempt is one run of a task, whatever it emits. Its methods may be called
// from any goroutine.
type Attempt struct {
	task    *child.Task
	sink    child.Sink
	outputs []outputWriter
	claimed map[stored.FileName]bool // by one of the outputs

	read, mostRead int64 // a map's records
	// held is what the current record has emitted, if it may yet be skipped.
	held    []func()
	holding bool
	err     error
}

func newAttempt(task *child.Task, sink child.Sink) *Attempt {
	return &Attempt{task: task, sink: sink, claimed: map[stored.FileName]bool{}, mostRead: math.MaxInt64}
}

// ID names the attempt, as the logs do. No other attempt on the cluster has it.
func (a *Attempt) ID() string { return a.task.Attempt.String() }

// Context ends when the attempt has succeeded or failed. One that is killed ends
// with its whole process.
func (a *Attempt) Context() context.Context { return a.task.Context }

// Conf returns the value of a setting, or "" if it has none.
func (a *Attempt) Conf(name string) string { return a.task.Conf.Lookup(name) }

// InputFile returns the path of the file that a map is reading, or else "".
func (a *Attempt) InputFile() string { return a.task.Split.Path }

// SideFile returns the local path of a file or an archive that came with the job,
// by [Run] or by -files or -archives. It must not be changed.
func (a *Attempt) SideFile(name string) string { return filepath.Join(a.task.WorkDir, name) }

// Count adds n to a counter. A job's counters are summed over the one attempt of
// each task whose output was used.
func (a *Attempt) Count(group, name string, n int64) {
	if err := a.task.Count(group, name, n); err != nil {
		panic(err)
	}
}

// SetStatus says what the task is doing, for those who watch the job. Like Count
// it is a sign of progress, so a long call of Map or Reduce that makes one now
// and then does not time out.
func (a *Attempt) SetStatus(status string) { a.task.SetStatus(status) }

func (a *Attempt) scope() scope { return scope{a.task.Conf, a.task.Files, a} }

func (a *Attempt) fail(err error) { a.err = cmp.Or(a.err, err) }

// failure returns why output could not be written, if it could not.
func (a *Attempt) failure() error {
	if a.err != nil {
		return a.err
	}
	return a.sink.Err()
}

// emitToSorter chooses once among the ways, as this is called for every record.
func emitToSorter[K, V any](sorter *sorting.Sorter, combines bool) func(K, V) {
	keys, values := planned(wire.NewKey[K](nil)), planned(wire.NewValue[V]())
	switch {
	case keys.IsString() && values.IsString():
		return func(key K, value V) { sorter.Add(wire.StringOf(key), wire.StringOf(value)) }
	case !values.IsNumber() || !combines:
		return func(key K, value V) { sorter.Add(keys.Encode(key), values.Encode(value)) }
	}
	return wire.Emitter[K, V](keys, sorter.NumberAdder())
}

var errPartTaken = errors.New("the job calls Emit, but an Output with no Dir has the same files; give it a Dir")

func emitToOutput[K, V any](a *Attempt) func(K, V) {
	output, separator := a.sink.Output, "\t"
	text, isText := output.(*stored.TextWriter)
	if isText {
		separator = text.Separator
	}
	keys, keyErr := wire.NewText[K](separator)
	values, valueErr := wire.NewText[V](separator)
	err := cmp.Or(keyErr, valueErr)
	for _, other := range a.outputs {
		if other.takesPart() {
			err = errPartTaken
		}
	}
	if err != nil { // no fault, if the task never emits
		return func(K, V) { a.fail(err) }
	}

	if !isText {
		var record []byte
		return func(key K, value V) {
			record = keys.Append(record[:0], key)
			keySize := len(record)
			record = values.Append(record, value)
			output.Emit(wire.Borrow(record[:keySize]), wire.Borrow(record[keySize:]))
		}
	}
	lines := text.Lines
	switch {
	case keys.IsString() && values.IsString():
		return func(key K, value V) { text.Emit(wire.StringOf(key), wire.StringOf(value)) }
	case keys.Empty() || values.Empty():
		separator = ""
	}
	return func(key K, value V) {
		lines.End(values.Append(append(keys.Append(lines.Begin(), key), separator...), value))
	}
}
