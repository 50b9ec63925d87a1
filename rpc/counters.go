package rpc

import (
	"slices"

	"howdah/rpc/pack"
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

// Pack codes the counters. Each is a position among the common ones, then its group
// and name if that is 0, and then its value.
func (all *Counters) Pack(c *pack.Coder) { pack.List(c, all, (*Counter).pack) }

func (counter *Counter) pack(c *pack.Coder) {
	var common int
	if !c.Reads() {
		common = max(slices.Index(commonCounters, counter.CounterName), 0)
	}
	switch pack.Int(c, &common); {
	case common == 0:
		pack.Text(c, &counter.Group)
		pack.Text(c, &counter.Name)
	case common < 0 || common >= len(commonCounters):
		c.Reject()
	case c.Reads():
		counter.CounterName = commonCounters[common]
	}
	pack.Int(c, &counter.Value)
}

// MarshalBinary is for gob and MessagePack.
func (all Counters) MarshalBinary() ([]byte, error) {
	var c pack.Coder
	all.Pack(&c)
	return c.Bytes, nil
}

// UnmarshalBinary is the inverse of MarshalBinary.
func (all *Counters) UnmarshalBinary(packed []byte) error {
	c := pack.Reader(packed)
	*all = nil
	all.Pack(&c)
	return c.Err()
}
