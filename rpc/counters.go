package rpc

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
