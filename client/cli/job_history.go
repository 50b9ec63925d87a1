package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"howdah/client"
	"howdah/rpc"
)

func printHistory(operands []string) (request, error) {
	every := len(operands) > 1
	return aboutJob(operands[len(operands)-1], func(ctx context.Context, s *session, job rpc.JobID) error {
		report, err := rpc.GetJob.Call(ctx, s, rpc.JobQuery{ID: job})
		if err != nil {
			return err
		}
		all, err := s.attempts(ctx, job)
		if err != nil {
			return err
		}
		attempts := latestStates(all)
		writeOutline(s.out, report, attempts)
		s.table("Task Summary", summary(attempts))
		s.table("Analysis of the attempts that succeeded", analysis(attempts))
		title := "Attempts"
		if !every {
			title = "Failed and killed attempts"
			attempts = slices.DeleteFunc(attempts, func(a rpc.AttemptStatus) bool { return a.State != rpc.AttemptFailed && a.State != rpc.AttemptKilled })
		}
		s.table(title, attemptRows(attempts, report.Failures))
		if len(all.Ended) == rpc.MaxListedAttempts {
			fmt.Fprintf(s.out, "\nOnly the first %d attempts to end are remembered.\n", rpc.MaxListedAttempts)
		}
		if len(report.Failures) > 0 {
			fmt.Fprintf(s.out, "\nThe latest failure's logs: howdah job -logs %s\n", report.Failures[len(report.Failures)-1].Attempt)
		}
		return nil
	})
}

// table writes rows whose first has the columns' names, unless there is no other.
// A terminal gets them aligned, and a script gets tabs.
func (s *session) table(title string, rows []string) {
	if len(rows) == 1 {
		return
	}
	heading(s.out, title)
	var to io.Writer = s.out
	if s.onTerminal {
		aligned := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
		defer aligned.Flush() //nolint:errcheck // the Flush of s.out tells
		to = aligned
	}
	for _, row := range rows {
		fmt.Fprintln(to, row)
	}
}

func writeOutline(w io.Writer, report rpc.JobReport, attempts []rpc.AttemptStatus) {
	job := report.Status
	launched, _ := span(attempts)
	heading(w, "Hadoop job: "+job.ID.String())
	fmt.Fprintf(w, "User: %s\nJobName: %s\n", client.Printable(job.User), client.Printable(job.Name))
	fmt.Fprintf(w, "Queue: %s\nOutput: %s\n", client.Printable(job.Queue), client.Printable(cmp.Or(job.Output, none)))
	fmt.Fprintf(w, "Submitted At: %s\nLaunched At: %s\n", moment(job.Submitted), momentAfter(job.Submitted, launched))
	fmt.Fprintf(w, "Finished At: %s\nStatus: %s\n", momentAfter(launched, job.Finished), job.State)
	if job.Failure != "" {
		fmt.Fprintf(w, "Reason: %s\n", client.Printable(job.Failure))
	}
	client.WriteCounters(w, report.Counters)
}

func kindName(kind rpc.TaskKind) string {
	return strings.ToUpper(kind.String()[:1]) + kind.String()[1:]
}

func summary(attempts []rpc.AttemptStatus) []string {
	rows := []string{"Kind\tTotal\tSuccessful\tFailed\tKilled\tStartTime\tFinishTime"}
	for _, kind := range taskKinds {
		ofKind := slices.DeleteFunc(slices.Clone(attempts), func(a rpc.AttemptStatus) bool { return a.ID.Task.Kind != kind })
		counts := map[rpc.AttemptState]int{}
		for _, attempt := range ofKind {
			counts[attempt.State]++
		}
		start, end := span(ofKind)
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%s\t%s", kindName(kind), len(ofKind),
			counts[rpc.AttemptSucceeded], counts[rpc.AttemptFailed], counts[rpc.AttemptKilled], moment(start), momentAfter(start, end)))
	}
	return rows
}

// analysis shows whether a few tasks held the job up.
func analysis(attempts []rpc.AttemptStatus) []string {
	rows := []string{"Kind\tFastest\tMedian\tSlowest\tSlowestAttempt\tTracker"}
	took := func(a rpc.AttemptStatus) time.Duration { return a.Finished.Sub(a.Started).Round(time.Millisecond) }
	for _, kind := range []rpc.TaskKind{rpc.MapTask, rpc.ReduceTask} {
		won := slices.DeleteFunc(slices.Clone(attempts), func(a rpc.AttemptStatus) bool {
			return a.ID.Task.Kind != kind || a.State != rpc.AttemptSucceeded
		})
		if len(won) == 0 {
			continue
		}
		slices.SortFunc(won, func(a, b rpc.AttemptStatus) int { return cmp.Compare(took(a), took(b)) })
		slowest := won[len(won)-1]
		rows = append(rows, fmt.Sprintf("%s\t%v\t%v\t%v\t%s\t%s", kindName(kind),
			took(won[0]), took(won[(len(won)-1)/2]), took(slowest), slowest.ID, client.Printable(slowest.Tracker)))
	}
	return rows
}

func attemptRows(attempts []rpc.AttemptStatus, failures []rpc.AttemptFailure) []string {
	causes := map[rpc.AttemptID]string{}
	for _, failure := range failures {
		causes[failure.Attempt], _, _ = strings.Cut(strings.TrimSpace(failure.Diagnostic), "\n")
	}
	rows := []string{"AttemptId\tState\tStartTime\tFinishTime\tTracker\tNote"}
	for _, a := range attempts {
		note := cmp.Or(causes[a.ID], a.Status, a.Locality)
		if work := a.Reduce; work != nil {
			note = fmt.Sprintf("%d records, %d bytes", work.InputRecords, work.InputBytes)
		} else if !a.State.Finished() {
			note = fmt.Sprintf("%d%% %s", int(100*a.Progress), a.Status)
		}
		if a.Backup {
			note = "(backup) " + note
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s", a.ID, stateName(a.State), moment(a.Started), momentAfter(a.Started, a.Finished),
			client.Printable(a.Tracker), client.Printable(strings.TrimSpace(note))))
	}
	return rows
}

func heading(w io.Writer, title string) {
	fmt.Fprintf(w, "\n%s\n%s\n", title, strings.Repeat("=", len(title)))
}

// span returns the first start and the last end, or zero times.
func span(attempts []rpc.AttemptStatus) (start, end time.Time) {
	if len(attempts) == 0 {
		return start, end
	}
	first := slices.MinFunc(attempts, func(a, b rpc.AttemptStatus) int { return a.Started.Compare(b.Started) })
	last := slices.MaxFunc(attempts, func(a, b rpc.AttemptStatus) int { return a.Finished.Compare(b.Finished) })
	return first.Started, last.Finished
}

func moment(t time.Time) string {
	if t.IsZero() {
		return none
	}
	return t.Local().Format("2-Jan-2006 15:04:05")
}

func momentAfter(start, t time.Time) string {
	if start.IsZero() || t.IsZero() {
		return moment(t)
	}
	return fmt.Sprintf("%s (%v)", moment(t), t.Sub(start).Round(time.Millisecond))
}
