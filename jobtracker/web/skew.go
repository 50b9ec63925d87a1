package web

import (
	"cmp"
	"slices"

	"howdah/rpc"
)

const (
	skewColumns = 120
	// A reducer is called out if it has heavyRatio times the median's input.
	heavyRatio = 2
)

// skew says how evenly the reducers that have finished shared their input. It goes
// by records, since a hot key's bytes compress to little.
type skew struct {
	Finished      int       `json:"finished"`
	MedianRecords int64     `json:"medianRecords"`
	Largest       []attempt `json:"largest"`
	// Ratio is of the largest to the median, or 0 if the median is.
	Ratio   float64  `json:"ratio"`
	Heavy   bool     `json:"-"`
	Median  share    `json:"-"` // from the chart's top
	Columns []column `json:"-"`
}

// A column is a reducer, or the largest of some neighbours.
type column struct {
	attempt
	X, Y, Width, Height share
	Heavy               bool
}

// skewOf returns nil until a reducer has finished.
func skewOf(all []rpc.AttemptStatus, reduces int) *skew {
	var done []*rpc.AttemptStatus
	for i := range all {
		if a := &all[i]; a.Reduce != nil && a.State == rpc.AttemptSucceeded {
			done = append(done, a)
		}
	}
	if len(done) == 0 {
		return nil
	}
	slices.SortStableFunc(done, func(a, b *rpc.AttemptStatus) int { return cmp.Compare(b.Reduce.InputRecords, a.Reduce.InputRecords) })
	most, median := done[0].Reduce.InputRecords, done[len(done)/2].Reduce.InputRecords
	s := &skew{
		Finished: len(done), MedianRecords: median, Largest: converted(done[:min(len(done), 3)], attemptOf),
		Ratio: float64(shareOf(most, median)), Heavy: most > heavyRatio*median, Median: 1 - shareOf(median, most),
	}
	drawn := make([]bool, min(reduces, skewColumns))
	pitch := shareOf(1, len(drawn))
	for _, a := range done {
		if place := a.ID.Task.Index * len(drawn) / reduces; !drawn[place] {
			drawn[place] = true
			height, width := max(shareOf(a.Reduce.InputRecords, most), 0.01), min(0.8*pitch, 0.08)
			s.Columns = append(s.Columns, column{
				attempt: attemptOf(a), Heavy: a.Reduce.InputRecords > heavyRatio*median,
				X: share(place)*pitch + (pitch-width)/2, Y: 1 - height, Width: width, Height: height,
			})
		}
	}
	return s
}
