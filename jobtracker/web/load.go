package web

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"howdah/rpc"
)

// loadSteps is how many equal stretches a job's time is cut into.
const loadSteps = 240

// load has the mean number of attempts at work in each stretch of a job's time.
type load struct {
	Peak   int      `json:"peak"`
	Layers []*layer `json:"layers"`
}

func (load) Steps() int { return loadSteps }

// A layer is the part of the load that does one thing.
type layer struct {
	What     string    `json:"what"`
	Attempts []float64 `json:"attempts"`
	// Path outlines it, on top of the layers before, in a box of loadSteps by 100.
	Path string `json:"-"`
}

func (t *timeline) loadOf(all []rpc.AttemptStatus) load {
	l := load{Layers: converted([]string{"map", "shuffle", "merge", "reduce"}, func(what string) *layer {
		return &layer{What: what, Attempts: make([]float64, loadSteps+2)}
	})}
	// Each span adds to the changes from step to step, so a long one costs no more.
	add := func(s span) {
		changes := l.Layers[slices.IndexFunc(l.Layers, func(y *layer) bool { return y.What == s.what })].Attempts
		for _, edge := range [...]struct {
			at   millis
			sign float64
		}{{s.start, 1}, {s.end, -1}} {
			step, late := math.Modf(float64(shareOf(edge.at, t.Length)) * loadSteps)
			changes[int(step)] += edge.sign * (1 - late)
			changes[int(step)+1] += edge.sign * late
		}
	}
	for i := range all {
		switch a, s := &all[i], t.whole(&all[i]); {
		case a.Reduce != nil:
			for _, part := range parts(s, phasesOf(a)) {
				add(part)
			}
		case s.what == "shuffle":
			add(s)
		case a.ID.Task.Kind <= rpc.ReduceTask:
			add(span{a.ID.Task.Kind.String(), s.start, s.end})
		}
	}
	l.stack()
	return l
}

// stack turns the layers' changes into levels, and outlines them.
func (l *load) stack() {
	tops := [][]float64{make([]float64, loadSteps)}
	for _, y := range l.Layers {
		top, level := slices.Clone(tops[len(tops)-1]), 0.0
		y.Attempts = y.Attempts[:loadSteps]
		for i, change := range y.Attempts {
			level += change
			y.Attempts[i] = max(math.Round(100*level)/100, 0)
			top[i] += y.Attempts[i]
		}
		tops = append(tops, top)
	}
	l.Peak = max(int(math.Round(slices.Max(tops[len(tops)-1]))), 1)
	for n, y := range l.Layers {
		var path strings.Builder
		height := func(attempts float64) float64 { return 100 - 100*attempts/float64(l.Peak) }
		path.WriteString("M0 100")
		for i, top := range tops[n+1] {
			fmt.Fprintf(&path, "V%.1fH%d", height(top), i+1)
		}
		for i, bottom := range slices.Backward(tops[n]) {
			fmt.Fprintf(&path, "V%.1fH%d", height(bottom), i)
		}
		y.Path = path.String() + "Z"
	}
}
