package rpc

import "fmt"

// A job's tasks leave notes for their client in the plan's NotesDir. These hold
// users' data and may be large, so they do not pass through the JobTracker.

// The names of an attempt's profiles are its id and one of these.
const (
	CPUProfileSuffix  = ".cpu.pprof"
	HeapProfileSuffix = ".heap.pprof"
)

// A ReduceLoad is a note, in JSON, of what a reduce has read.
type ReduceLoad struct {
	Reduce  int
	Records int64
	// Hottest are the keys with the most records, the greatest first.
	Hottest []HotKey
}

// A HotKey is the start of a key's text, and how many records had the key.
type HotKey struct {
	Text    string
	Records int64
}

// LeastNotedLoad is the fewest records that are worth a ReduceLoad.
const LeastNotedLoad = 10_000

// LoadPrefix starts the name of a ReduceLoad.
const LoadPrefix = "load-"

// Name orders as Records does, so that a client need read only the last.
func (l ReduceLoad) Name(writer AttemptID) string {
	return fmt.Sprintf("%s%019d-%s", LoadPrefix, l.Records, writer)
}
