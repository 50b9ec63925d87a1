package streaming

import (
	"encoding/binary"
	"strings"

	"howdah/tasktracker/sorting"
)

// Many mappers print one value with every key, such as 1 or none, and the same
// keys again and again. Those lines are counted, and sorted and shuffled as one
// record, whose value is
//
//	repeatMark, the count (8 bytes), the value
//
// They are written out again for the next step, which cannot tell.
const (
	repeatMark   = '\n' // no line that a command printed has one
	repeatHeader = 1 + 8

	// Counting stops if this many keys have hardly been repeated.
	trialKeys = 1 << 18
	// counterShare of the sort's memory is taken for it, beside a buffer that it keeps nearly empty.
	counterShare = 4
)

// A repeatCounter is the format.Emitter of a mapper's command. It counts keys for
// as long as all have the same value, so the values of a key keep their order.
type repeatCounter struct {
	*toSorter
	counter *sorting.Counter // nil once counting has stopped
	value   string
	counted int
	// saved is how many fewer records it has passed on than it was given.
	saved  int64
	record []byte
}

func newRepeatCounter(to *toSorter, sortMemory int) (r *repeatCounter, err error) {
	r = &repeatCounter{toSorter: to}
	r.counter, err = sorting.NewCounter(sortMemory/counterShare, r.pass)
	return r, err
}

func (r *repeatCounter) Emit(key, value string) {
	if r.counter != nil && r.counted == 0 {
		r.value = strings.Clone(value)
	}
	if r.counter == nil || value != r.value {
		r.stop()
		r.toSorter.Emit(key, value)
		return
	}
	r.counter.Add(key)
	if r.counted++; r.counted == trialKeys && r.counter.Held() > trialKeys/10*9 {
		r.stop()
	}
}

func (r *repeatCounter) EmitKey(key string) { r.Emit(key, "") }

// stop passes on all that has been counted.
func (r *repeatCounter) stop() {
	if r.counter != nil {
		r.counter.Close()
		r.counter = nil
	}
}

func (r *repeatCounter) pass(key string, count uint64) {
	if count == 1 {
		r.toSorter.Emit(key, r.value)
		return
	}
	r.record = append(binary.BigEndian.AppendUint64(append(r.record[:0], repeatMark), count), r.value...)
	r.toSorter.Emit(key, borrow(r.record))
	r.saved += int64(count - 1)
	r.bytes += int64(count-1)*int64(len(key)+len(r.value)) - repeatHeader
}

// runOf returns what a sorted record stands for.
func (j *Job) runOf(value string) run {
	if !j.countsRepeats || value == "" || value[0] != repeatMark {
		return run{value, 1}
	}
	return run{value[repeatHeader:], int64(binary.BigEndian.Uint64([]byte(value[1:repeatHeader])))}
}
