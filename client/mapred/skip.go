package mapred

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"howdah/client/mapred/format"
	"howdah/client/mapred/internal/wire"
	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

// A skipper spends a map's budget of bad records, and saves each that it skips.
type skipper struct {
	task            *child.Task
	budget, skipped int
	file            io.WriteCloser // once there is something to save
}

// A skippedRecord is a line of the saved file.
type skippedRecord struct {
	Position string `json:"position"`
	Error    string `json:"error"`
	Record   string `json:"record,omitempty"`
}

// skip returns nil if the map may go on.
func (s *skipper) skip(position, record string, cause error) (err error) {
	if s.skipped == s.budget {
		return fmt.Errorf("after %d skipped records, as many as %s allows: %w", s.budget, conf.SkipRecords.Name, cause)
	}
	s.skipped++
	s.task.CountOwn(rpc.SkipGroup, rpc.SkippedRecords, 1)
	if s.task.SideDir == "" { // the job has no output directory
		return nil
	}
	if s.file == nil {
		if s.file, err = s.task.Create(fmt.Sprintf("%s/part-m-%05d.jsonl", skippedDir, s.task.Attempt.Task.Index)); err != nil {
			s.file = nil
			return err
		}
	}
	reason, _, _ := strings.Cut(cause.Error(), "\n") // less a panic's stack
	return json.NewEncoder(s.file).Encode(skippedRecord{position, reason, record})
}

// skipUndecodable returns nil if records has passed over the cause of its failure.
func (s *skipper) skipUndecodable(records interface{ Position() string }, cause error) error {
	if resuming, ok := records.(format.Skipper); ok && s.budget > 0 {
		position := records.Position()
		if record, ok := resuming.Skip(); ok {
			return s.skip(position, record, cause)
		}
	}
	return cause
}

func (s *skipper) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// forgiving returns f, made to skip the records at which it fails. What it emits
// is held back until it has returned, so that a skipped record leaves nothing.
func forgiving[K, V, T any](t *Task[K, V], in *mapInput, f func(*Task[K, V], T) error) func(*Task[K, V], T) error {
	emit, keys, values := t.emit, planned(wire.NewValue[K]()), planned(wire.NewValue[V]())
	t.holding, t.emit = true, func(key K, value V) {
		key, value = keys.Clone(key), values.Clone(value)
		t.held = append(t.held, func() { emit(key, value) })
	}
	return func(t *Task[K, V], record T) error {
		t.held = t.held[:0]
		if err := child.Guard(func() error { return f(t, record) }); err != nil {
			return in.skipper.skip(in.position(), describe(record), err)
		}
		for _, release := range t.held {
			release()
		}
		return nil
	}
}

// describe gives a line as it is, and another record as JSON if that can hold it.
func describe[T any](record T) string {
	if line, ok := any(record).(string); ok {
		return line
	}
	if encoded, err := json.Marshal(record); err == nil && string(encoded) != "{}" {
		return string(encoded)
	}
	return fmt.Sprintf("%+v", record)
}
