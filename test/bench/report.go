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

type timings map[entry][]time.Duration

// writeTable writes a Markdown table whose ratios are to the first contender.
func (all timings) writeTable(w io.Writer, workloads []workload, contenders []contender) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	row := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }

	heading := []string{""}
	for _, w := range workloads {
		heading = append(heading, w.name)
	}
	row(heading...)
	row(slices.Repeat([]string{"---"}, len(heading))...)
	for _, c := range contenders {
		cells := []string{c.name}
		for _, w := range workloads {
			cells = append(cells, summary(all[entry{w.name, c.name}], all[entry{w.name, contenders[0].name}]))
		}
		row(cells...)
	}
	return table.Flush()
}

func summary(times, baseline []time.Duration) string {
	if len(times) == 0 {
		return ""
	}
	text := fmt.Sprintf("%.3g (%.3g-%.3g)", median(times), slices.Min(times).Seconds(), slices.Max(times).Seconds())
	if len(baseline) > 0 {
		text += fmt.Sprintf(" %.2fx", median(times)/median(baseline))
	}
	return text
}

// median is in seconds.
func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() / 2
}
