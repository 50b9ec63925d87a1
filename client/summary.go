package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"howdah/rpc"
)

// skewFactor is how many times the others' mean a reducer must get, to be named.
const skewFactor = 3

// summary is what a person is told of a job that has succeeded.
func (m *monitor) summary(ctx context.Context, output string) string {
	status, counters := m.report.Status, m.report.Counters
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-8s %s\n", label, Printable(fmt.Sprintf(format, args...)))
	}
	fmt.Fprintf(&text, "%s  %.60s succeeded in %s\n", status.ID, Printable(status.Name), roughly(status.Finished.Sub(status.Submitted)))
	if phases := m.phases(ctx); phases != "" {
		row("time", "%s", phases)
	}

	count := func(name string) string { return humanize.Comma(counters.Get(rpc.FrameworkGroup, name)) }
	row("map", "%s, %s records in, %s out", plural(status.Maps, "task"), count("Map input records"), count("Map output records"))
	if status.Reduces > 0 {
		row("reduce", "%s, %s records in, %s out", plural(status.Reduces, "task"), count("Reduce input records"), count("Reduce output records"))
	}
	for _, c := range inOrder(counters) {
		if !slices.Contains([]string{rpc.JobGroup, rpc.FrameworkGroup, rpc.InputGroup, rpc.OutputGroup}, c.Group) {
			row("counter", "%s: %s = %s", c.Group, c.Name, humanize.Comma(c.Value))
		}
	}
	if strings.Contains(output, scratchInfix) {
		output = "a temporary directory"
	}
	if output != "" {
		row("output", "%s in %s", humanize.Bytes(uint64(counters.Get(rpc.OutputGroup, "Bytes Written"))), output)
	}
	text.WriteString(skewWarning(m.greatestLoad, counters.Get(rpc.FrameworkGroup, "Reduce input records"), status.Reduces))
	return text.String()
}

// phases divides the job's time. It returns "" if the cluster cannot list every attempt.
func (m *monitor) phases(ctx context.Context) string {
	status := m.report.Status
	var firstMap time.Time
	lastEnd := map[rpc.TaskKind]time.Time{}
	for query, more := (rpc.AttemptQuery{Job: m.job}), true; more; {
		page, err := rpc.ListAttempts.Call(ctx, m.client.Leader, query)
		if query.From += len(page.Ended); err != nil || query.From >= rpc.MaxListedAttempts {
			return ""
		}
		for _, attempt := range page.Ended {
			kind := attempt.ID.Task.Kind
			if kind == rpc.MapTask && (firstMap.IsZero() || attempt.Started.Before(firstMap)) {
				firstMap = attempt.Started
			}
			if attempt.State == rpc.AttemptSucceeded {
				lastEnd[kind] = attempt.Finished
			}
		}
		more = page.More
	}

	var phases []string
	since := status.Submitted
	until := func(phase string, end time.Time) {
		if !end.IsZero() {
			phases = append(phases, phase+" "+roughly(end.Sub(since)))
			since = end
		}
	}
	until("start", firstMap)
	until("map", lastEnd[rpc.MapTask])
	until("reduce", lastEnd[rpc.ReduceTask])
	until("commit", status.Finished)
	return strings.Join(phases, ", ")
}

// skewWarning returns "" unless one of the reduces read far more than the rest.
func skewWarning(greatest rpc.ReduceLoad, total int64, reduces int) string {
	if reduces < 2 || greatest.Records == 0 {
		return ""
	}
	others := (total - greatest.Records) / int64(reduces-1)
	if greatest.Records < skewFactor*others {
		return ""
	}
	var keys strings.Builder
	for _, key := range greatest.Hottest {
		if percent := 100 * key.Records / greatest.Records; percent > 0 {
			fmt.Fprintf(&keys, "           %3d%%  %q\n", percent, key.Text)
		}
	}
	text := fmt.Sprintf("  warning  reducer %d got %s records, and the others %s each",
		greatest.Reduce, humanize.Comma(greatest.Records), humanize.Comma(others))
	if keys.Len() == 0 {
		return text + ". No key stands out, so the partitioning is uneven\n"
	}
	return text + ". Its hottest keys:\n" + keys.String()
}

func roughly(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}

func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return humanize.Comma(int64(n)) + " " + thing + "s"
}
