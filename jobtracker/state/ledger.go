package state

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"howdah/rpc"
)

// maxCauseSize keeps a Ledger full of failures within one message.
const maxCauseSize = 120

// A Ledger lists a job's attempts in the order of their ends, up to
// rpc.MaxListedAttempts. It only grows.
type Ledger struct {
	Count int
	// Rows has the varints and texts that add writes for each attempt.
	Rows []byte
}

// Frozen returns a copy that may be read while the Ledger grows.
func (l Ledger) Frozen() Ledger { return Ledger{l.Count, slices.Clip(l.Rows)} }

// A fate is how an attempt ended.
type fate struct {
	result   rpc.AttemptState
	cause    string       // unless it succeeded
	counters rpc.Counters // if it did
}

func failed(diagnostic string) fate { return fate{result: rpc.AttemptFailed, cause: diagnostic} }

func killed(cause string) fate { return fate{result: rpc.AttemptKilled, cause: cause} }

func (l *Ledger) add(id rpc.AttemptID, attempt Attempt, end fate, now Time) {
	if l.Count == rpc.MaxListedAttempts {
		return
	}
	l.Count++
	l.addNumbers(int64(id.Task.Kind), int64(id.Task.Index), int64(id.Try), int64(end.result), bit(attempt.Backup),
		int64(attempt.Locality), int64(attempt.Started), int64(max(now-attempt.Started, 0)))
	l.addText(attempt.Tracker)
	switch {
	case end.result != rpc.AttemptSucceeded:
		cause := FirstLine(end.cause)
		if len(cause) > maxCauseSize {
			cause = rpc.Truncate(cause, maxCauseSize) + "…"
		}
		l.addText(cause)
	case id.Task.Kind == rpc.ReduceTask:
		for _, name := range []string{rpc.MergeTime, rpc.ReduceTime, "Reduce shuffle bytes", "Reduce input records"} {
			l.addNumbers(max(end.counters.Get(rpc.FrameworkGroup, name), 0))
		}
	}
}

func (l *Ledger) addNumbers(numbers ...int64) {
	for _, number := range numbers {
		l.Rows = binary.AppendVarint(l.Rows, number)
	}
}

func (l *Ledger) addText(text string) {
	l.addNumbers(int64(len(text)))
	l.Rows = append(l.Rows, text...)
}

// All yields the attempts of the Ledger of a job, with their positions.
func (l Ledger) All(job rpc.JobID) iter.Seq2[int, rpc.AttemptStatus] {
	return func(yield func(int, rpc.AttemptStatus) bool) {
		rows, trackers := varints(l.Rows), map[string]string{}
		for position := range l.Count {
			status := rpc.AttemptStatus{
				ID:    rpc.Winner{Kind: rpc.TaskKind(rows.next()), Index: int(rows.next()), Try: int(rows.next())}.In(job),
				State: rpc.AttemptState(rows.next()), Backup: rows.next() == 1, Locality: Locality(rows.next()).String(),
			}
			started := Time(rows.next())
			status.Started, status.Finished = started.Local(), (started + Time(rows.next())).Local()
			name := rows.bytes()
			if status.Tracker = trackers[string(name)]; status.Tracker == "" { // each name is allocated once
				status.Tracker = string(name)
				trackers[status.Tracker] = status.Tracker
			}
			switch {
			case status.State != rpc.AttemptSucceeded:
				status.Status = string(rows.bytes())
			case status.ID.Task.Kind == rpc.ReduceTask:
				status.Reduce = &rpc.ReduceWork{
					Merging: time.Duration(rows.next()) * time.Millisecond, Reducing: time.Duration(rows.next()) * time.Millisecond,
					InputBytes: rows.next(), InputRecords: rows.next(),
				}
			}
			if !yield(position, status) {
				return
			}
		}
	}
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// varints is bytes that are being read as numbers.
type varints []byte

func (v *varints) next() int64 {
	number, size := binary.Varint(*v)
	*v = (*v)[size:]
	return number
}

// bytes reads a size, and then that many bytes.
func (v *varints) bytes() []byte {
	size := v.next()
	read := (*v)[:size]
	*v = (*v)[size:]
	return read
}
