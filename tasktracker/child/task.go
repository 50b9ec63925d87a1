package child

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/format"
	"howdah/store/text"
)

// Counters of rpc.FrameworkGroup to which a Job adds the records that its Sink never saw.
const (
	MapOutputRecords    = "Map output records"
	ReduceOutputRecords = "Reduce output records"
	CombineInputRecords = "Combine input records"
)

// A Task is what a user's code may know of its attempt. Its methods may be called
// from any goroutine.
type Task struct {
	rpc.Assignment
	// Context ends with the attempt.
	Context context.Context
	Conf    *conf.Config
	Files   store.FileSystem
	// Rehearsal says that this is no attempt, and that its output goes nowhere.
	Rehearsal bool
	// Split is the piece of its input that a map is reading.
	Split   rpc.Split
	Reduces int
	// SideDir takes files that are to be committed with the attempt, if the job has an output.
	SideDir string
	// Outputs takes more output files. A map whose output is sorted has it only with Job.SideFiles.
	Outputs *format.Files
	// Create makes a file of exactly this name in SideDir, which the caller closes.
	Create func(name string) (io.WriteCloser, error)
	// Lines bounds the records that the task may hold.
	Lines text.Options
	// SortMemory is the size of a map's sort buffer, in bytes.
	SortMemory int
	// Load is for a Reduce to fill in, so that the client can name hot keys.
	Load rpc.ReduceLoad

	parent *rpc.Parent // nil outside a tracker's child
	beaten atomic.Bool

	mu       sync.Mutex
	counters map[rpc.CounterName]*int64
	status   string
	measure  func() float64 // of the progress; nil before there is any
}

// Log returns the end of one of the attempt's logs.
func (t *Task) Log(name string) ([]byte, error) {
	if t.parent == nil {
		return nil, nil
	}
	return rpc.GetOwnLog.Call(t.Context, t.parent, name)
}

// Beat shows that the attempt is getting somewhere, and not merely alive. It is
// cheap enough for each record: all but one call in an interval only read.
func (t *Task) Beat() {
	if !t.beaten.Load() {
		t.beaten.Store(true)
	}
}

// SetStatus says what the task is doing, and is a Beat.
func (t *Task) SetStatus(status string) {
	t.Beat()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = rpc.ClipStatus(status)
}

// Count adds n to a user's counter, and is a Beat. It keeps neither string.
func (t *Task) Count(group, name string, n int64) error {
	if !t.count(rpc.CounterName{Group: group, Name: name}, n, true) {
		return fmt.Errorf("counter %.80q is over the limit: a job may have %d counters, with names of up to %d bytes",
			name, rpc.MaxCounters, rpc.MaxCounterNameSize)
	}
	return nil
}

// CountOwn adds n to one of howdah's own counters.
func (t *Task) CountOwn(group, name string, n int64) {
	t.count(rpc.CounterName{Group: group, Name: name}, n, false)
}

func (t *Task) count(id rpc.CounterName, n int64, limited bool) (counted bool) {
	t.Beat()
	t.mu.Lock()
	defer t.mu.Unlock()
	if counter, ok := t.counters[id]; ok {
		*counter += n
		return true
	}
	if limited && (len(t.counters) >= rpc.MaxCounters || max(len(id.Group), len(id.Name)) > rpc.MaxCounterNameSize) {
		return false
	}
	if t.counters == nil {
		t.counters = map[rpc.CounterName]*int64{}
	}
	t.counters[rpc.CounterName{Group: strings.Clone(id.Group), Name: strings.Clone(id.Name)}] = new(n)
	return true
}

// Counters returns what has been counted so far.
func (t *Task) Counters() rpc.Counters {
	t.mu.Lock()
	defer t.mu.Unlock()
	var values rpc.Counters
	for name, counter := range t.counters {
		values = append(values, rpc.Counter{CounterName: name, Value: *counter})
	}
	return values
}

// MeasureBy says how to tell the share of its work that the task has done.
func (t *Task) MeasureBy(measure func() float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.measure = measure
}

// Progress returns how the task is doing, and whether it has had a Beat since
// the last call.
func (t *Task) Progress() (progress rpc.Progress, beaten bool) {
	beaten = t.beaten.Swap(false)
	t.mu.Lock()
	defer t.mu.Unlock()
	if progress.Status = t.status; t.measure != nil {
		progress.Fraction = t.measure()
	}
	return progress, beaten
}
