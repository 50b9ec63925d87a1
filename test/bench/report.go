package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type entry struct{ workload, contender string }

// A result is of all the runs of one thing.
type result struct {
	times  []time.Duration
	memory int64 // the most that any took, in bytes, or 0 if that is not known
}

func (r result) with(took time.Duration, memory int64) result {
	return result{append(r.times, took), max(r.memory, memory)}
}

type results map[entry]result

// writeTable writes a Markdown table whose ratios are to the first contender.
func (all results) writeTable(w io.Writer, workloads []workload, contenders []contender) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	row := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }

	heading := []string{""}
	for _, c := range contenders {
		heading = append(heading, c.name)
	}
	row(heading...)
	row(slices.Repeat([]string{"---"}, len(heading))...)
	for _, w := range workloads {
		cells := []string{w.name}
		for _, c := range contenders {
			cells = append(cells, all[entry{w.name, c.name}].summary(all[entry{w.name, contenders[0].name}].times))
		}
		row(cells...)
	}
	return table.Flush()
}

func (r result) summary(baseline []time.Duration) string {
	times := r.times
	if len(times) == 0 {
		return ""
	}
	text := fmt.Sprintf("%.3g (%.3g-%.3g)", median(times), slices.Min(times).Seconds(), slices.Max(times).Seconds())
	if len(baseline) > 0 {
		text += fmt.Sprintf(" %.2fx", median(times)/median(baseline))
	}
	if r.memory > 0 {
		text += fmt.Sprintf(" %d MB", r.memory/1e6)
	}
	return text
}

// median is in seconds.
func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() / 2
}
