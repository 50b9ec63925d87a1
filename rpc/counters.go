package rpc

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Limits on a job's counters. A job that has more fails.
const (
	MaxCounters        = 1000
	MaxCounterNameSize = 256 // of a group's name too
)

// A CounterName identifies a counter by the names that are displayed.
type CounterName struct{ Group, Name string }

// A Counter is a named sum.
type Counter struct {
	CounterName
	Value int64
}

// Counters is a list in which no name repeats.
type Counters []Counter

// Get returns a counter's value, or 0 if there is no such counter.
func (all Counters) Get(group, name string) int64 {
	for _, c := range all {
		if c.CounterName == (CounterName{group, name}) {
			return c.Value
		}
	}
	return 0
}

// Hadoop's counter groups. Scripts match the trailing spaces.
const (
	JobGroup       = "Job Counters "
	FrameworkGroup = "Map-Reduce Framework"
	InputGroup     = "File Input Format Counters "
	OutputGroup    = "File Output Format Counters "
)

// The counters in FrameworkGroup that time a reduce's phases after its shuffle.
const (
	MergeTime  = "Merge phase time (ms)"
	ReduceTime = "Reduce phase time (ms)"
)

// commonCounters come with nearly every result, so they are sent and stored as
// their positions here. Add only at the end; the first stands for any other name.
var commonCounters = []CounterName{
	{},
	{InputGroup, "Bytes Read"},
	{OutputGroup, "Bytes Written"},
	{FrameworkGroup, "CPU time spent (ms)"},
	{FrameworkGroup, "Map input records"},
	{FrameworkGroup, "Map output records"},
	{FrameworkGroup, "Map output bytes"},
	{FrameworkGroup, "Combine input records"},
	{FrameworkGroup, "Combine output records"},
	{FrameworkGroup, "Spilled Records"},
	{FrameworkGroup, "Shuffled Maps "},
	{FrameworkGroup, "Reduce shuffle bytes"},
	{FrameworkGroup, "Reduce input groups"},
	{FrameworkGroup, "Reduce input records"},
	{FrameworkGroup, "Reduce output records"},
	{FrameworkGroup, MergeTime},
	{FrameworkGroup, ReduceTime},
}

var errDamagedCounters = errors.New("the counters are damaged")

// MarshalBinary is how gob and MessagePack encode counters. Each is a position
// among the common ones, then its group and name if that is 0, and then its value.
func (all Counters) MarshalBinary() ([]byte, error) {
	packed := make([]byte, 0, 8*len(all))
	for _, c := range all {
		common := max(slices.Index(commonCounters, c.CounterName), 0)
		if packed = binary.AppendVarint(packed, int64(common)); common == 0 {
			packed = append(binary.AppendVarint(packed, int64(len(c.Group))), c.Group...)
			packed = append(binary.AppendVarint(packed, int64(len(c.Name))), c.Name...)
		}
		packed = binary.AppendVarint(packed, c.Value)
	}
	return packed, nil
}

// UnmarshalBinary is the inverse of MarshalBinary.
func (all *Counters) UnmarshalBinary(packed []byte) (err error) {
	number := func() int64 {
		n, size := binary.Varint(packed)
		if size <= 0 {
			err = errDamagedCounters
		}
		packed = packed[max(size, 0):]
		return n
	}
	text := func() (read string) {
		if size := number(); size >= 0 && size <= int64(len(packed)) {
			read, packed = string(packed[:size]), packed[size:]
		} else {
			err = errDamagedCounters
		}
		return read
	}
	*all = slices.Grow(Counters(nil), min(len(packed)/4, len(commonCounters)))
	for len(packed) > 0 && err == nil {
		switch common := number(); {
		case common == 0:
			*all = append(*all, Counter{CounterName{text(), text()}, number()})
		case common > 0 && common < int64(len(commonCounters)):
			*all = append(*all, Counter{commonCounters[common], number()})
		default:
			return errDamagedCounters
		}
	}
	return err
}
