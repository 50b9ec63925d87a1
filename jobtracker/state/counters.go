package state

import (
	"encoding/binary"
	"fmt"
	"slices"

	"howdah/rpc"
)

var errTooManyCounters = fmt.Errorf("the job has more than %d counters; make fewer, and do not name them after its data", rpc.MaxCounters)

func checkCounters(counters rpc.Counters) error {
	if len(counters) > rpc.MaxCounters {
		return errTooManyCounters
	}
	for _, c := range counters {
		if longest(c.Group, c.Name) > rpc.MaxCounterNameSize {
			return fmt.Errorf("the name or the group of counter %.40q in %.40q is longer than %d bytes", c.Name, c.Group, rpc.MaxCounterNameSize)
		}
	}
	return nil
}

// PackedCounters is one attempt's counters, as pairs of varints: a row of the
// job's CounterTable and a value. A task keeps them so that they can be taken
// out of the sums if another attempt replaces it. They never change.
type PackedCounters []byte

// A CounterTable sums the counters of a job's winning attempts.
type CounterTable struct {
	Rows  []CounterRow
	index map[rpc.CounterName]int // of Rows, made when it is first needed
}

// A CounterRow is one counter's sum.
type CounterRow struct {
	rpc.Counter
	// Sources counts the winners that have the counter. With none, the job has not.
	Sources int
}

func (t *CounterTable) clone() CounterTable { return CounterTable{Rows: slices.Clone(t.Rows)} }

// pack makes rows for an attempt's counters, unless that would be too many.
func (t *CounterTable) pack(counters rpc.Counters) (PackedCounters, error) {
	if t.index == nil {
		t.index = make(map[rpc.CounterName]int, len(t.Rows))
		for row := range t.Rows {
			t.index[t.Rows[row].CounterName] = row
		}
	}
	packed := make(PackedCounters, 0, 6*len(counters))
	for _, c := range counters {
		row, ok := t.index[c.CounterName]
		if !ok {
			if row = len(t.Rows); row == rpc.MaxCounters {
				return nil, errTooManyCounters
			}
			t.index[c.CounterName] = row
			t.Rows = append(t.Rows, CounterRow{Counter: rpc.Counter{CounterName: c.CounterName}})
		}
		packed = binary.AppendVarint(binary.AppendVarint(packed, int64(row)), c.Value)
	}
	return packed, nil
}

// add puts a winner's counters into the sums if sign is +1, or takes them out.
func (t *CounterTable) add(packed PackedCounters, sign int) {
	for numbers := varints(packed); len(numbers) > 0; {
		row := &t.Rows[numbers.next()]
		row.Value += int64(sign) * numbers.next()
		row.Sources += sign
	}
}

// The JobTracker's own counters, as indexes of Job.Tallies. Each one for maps is
// followed by its twin for reduces. These numbers are stored.
const (
	launchedMaps = iota
	launchedReduces
	failedMaps
	failedReduces
	killedMaps
	killedReduces
	dataLocalMaps
	rackLocalMaps
	otherLocalMaps
	backupMaps
	backupReduces
	omittedMaps
	omittedReduces

	tallies
)

var tallyNames = [tallies]string{
	launchedMaps: "Launched map tasks", launchedReduces: "Launched reduce tasks",
	failedMaps: "Failed map tasks", failedReduces: "Failed reduce tasks",
	killedMaps: "Killed map tasks", killedReduces: "Killed reduce tasks",
	dataLocalMaps: "Data-local map tasks", rackLocalMaps: "Rack-local map tasks", otherLocalMaps: "Other local map tasks",
	backupMaps: "Speculative map tasks", backupReduces: "Speculative reduce tasks",
	omittedMaps: "Omitted map tasks", omittedReduces: "Omitted reduce tasks",
}

// tally counts an attempt under ofMaps or its twin. Setup and cleanup are not counted.
func (j *Job) tally(ofMaps int, kind rpc.TaskKind) {
	if kind < SlotKinds {
		j.Tallies[ofMaps+int(kind)]++
	}
}

func (j *Job) tallyLocality(locality Locality) {
	j.Tallies[dataLocalMaps+int(min(locality, OffSwitch))]++
}

// counters returns the JobTracker's own counters, and then the tasks'.
func (j *Job) counters() rpc.Counters {
	var all rpc.Counters
	for i, value := range j.Tallies {
		if value != 0 {
			all = append(all, rpc.Counter{CounterName: rpc.CounterName{Group: rpc.JobGroup, Name: tallyNames[i]}, Value: value})
		}
	}
	own := len(all)
	for _, row := range j.Counters.Rows {
		if row.Sources == 0 {
			continue
		}
		// A task may use any name, and no name may repeat.
		if i := slices.IndexFunc(all[:own], func(c rpc.Counter) bool { return c.CounterName == row.CounterName }); i >= 0 {
			all[i].Value += row.Value
		} else {
			all = append(all, row.Counter)
		}
	}
	return all
}
