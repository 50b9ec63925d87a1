package client

import (
	"context"
	"fmt"
	"strings"
	"time"

	"howdah/rpc"
)

// A monitor sees one job through, and tells the user how it goes.
type monitor struct {
	client *Client
	job    rpc.JobID

	report        rpc.JobReport // the latest
	seenFailures  int
	shownProgress string
	shownWaiting  string

	// These are for a Terminal.
	bars         bars
	shownStacks  map[string]bool
	greatestLoad rpc.ReduceLoad
}

// persist repeats call until the cluster answers, or ctx ends.
func (m *monitor) persist(ctx context.Context, call func() error) error {
	for warned := false; ; warned = true {
		err := call()
		if rpc.CodeOf(err) != rpc.Unavailable {
			return err
		}
		if !warned {
			m.client.logf(warning, "Waiting for the cluster to come back, as %s will go on then: %v", m.job, err)
		}
		if err := rpc.Pause(ctx, reconnectPause); err != nil {
			return err
		}
	}
}

func (m *monitor) submit(ctx context.Context, spec rpc.JobSpec) error {
	err := m.persist(ctx, func() error {
		_, err := rpc.SubmitJob.Call(ctx, m.client.Leader, spec)
		return err
	})
	if err == nil {
		m.announce()
	}
	return err
}

func (m *monitor) announce() {
	if m.client.Pages != "" {
		m.client.logf(info, "The url to track the job: %s/jobs/%s", m.client.Pages, m.job)
	}
	if terminal := m.client.Terminal; terminal != nil {
		terminal.show(&m.bars.panel, m.job.String())
	} else {
		m.client.logf(info, "Running job: %s", m.job)
	}
}

// await returns when the job has finished.
func (m *monitor) await(ctx context.Context) error {
	if terminal := m.client.Terminal; terminal != nil {
		defer terminal.show(&m.bars.panel)
	}
	for !m.report.Status.State.Finished() {
		err := m.persist(ctx, func() (err error) {
			m.report, err = rpc.GetJob.Call(ctx, m.client.Leader, rpc.JobQuery{ID: m.job, SeenFailures: m.seenFailures, Park: true})
			return err
		})
		if err != nil {
			return err
		}
		for _, failure := range m.report.Failures {
			m.showFailure(failure)
		}
		m.showProgress()
	}
	return nil
}

// kill ends the job after ctx has, and learns how it ended.
func (m *monitor) kill(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	m.client.logf(info, "Killing job %s", m.job)
	_, err := rpc.KillJob.Call(ctx, m.client.Leader, m.job)
	switch {
	case rpc.CodeOf(err) == rpc.NotFound:
		m.report.Status = rpc.JobStatus{ID: m.job, State: rpc.JobKilled, Failure: "interrupted before it was submitted"}
		return nil
	case err != nil && rpc.CodeOf(err) != rpc.Refused: // Refused: it is ending anyway
		return fmt.Errorf("cannot kill %s: %w; then run `howdah job -kill %[1]s`", m.job, err)
	}
	if m.report, err = AwaitCleanup(ctx, m.client.Leader, m.job); err != nil {
		return fmt.Errorf("%s has not finished cleaning up; see `howdah job -status %[1]s`", m.job)
	}
	return nil
}

// AwaitCleanup waits a while for a job that is ending to finish, so that a script
// which goes on to reuse its output path finds it free.
func AwaitCleanup(ctx context.Context, leader rpc.Caller, job rpc.JobID) (report rpc.JobReport, err error) {
	ctx, cancel := context.WithTimeout(ctx, cleanupPatience)
	defer cancel()
	for query := (rpc.JobQuery{ID: job, Park: true}); err == nil && !report.Status.State.Finished(); {
		report, err = rpc.GetJob.Call(ctx, leader, query)
		query.SeenFailures += len(report.Failures)
	}
	return report, err
}

func (m *monitor) showProgress() {
	if terminal := m.client.Terminal; terminal != nil {
		terminal.show(&m.bars.panel, m.bars.draw(time.Now(), m.report)...)
		return
	}
	status := m.report.Status
	progress := fmt.Sprintf(" map %d%% reduce %d%%", int(100*status.MapProgress), int(100*status.ReduceProgress))
	if progress != m.shownProgress {
		m.client.logf(info, "%s", progress)
		m.shownProgress = progress
	}
	if status.Stuck && status.Waiting != m.shownWaiting {
		fmt.Fprintf(m.client.Log, "%sThe job is waiting: %s\n", logPrefix(warning), quoted(status.Waiting))
	}
	m.shownWaiting = status.Waiting
}

// showFailure gives every diagnostic whole, since mrjob reports only one of them.
func (m *monitor) showFailure(failure rpc.AttemptFailure) {
	m.seenFailures++
	if m.client.Terminal != nil {
		fmt.Fprint(m.client.Log, m.briefly(failure))
		return
	}
	m.client.logf(info, "Task Id : %s, Status : FAILED", failure.Attempt)
	lead := "Error: "
	for line := range strings.SplitSeq(strings.TrimSpace(failure.Diagnostic), "\n") {
		fmt.Fprintln(m.client.Log, lead+quoted(line))
		lead = "\t"
	}
}

// briefly shows a task's stack once, however many of its attempts have one.
func (m *monitor) briefly(failure rpc.AttemptFailure) string {
	reason, rest, _ := strings.Cut(strings.TrimSpace(failure.Diagnostic), "\n")
	text := fmt.Sprintf("%s failed on %s: %s\n", failure.Attempt, Printable(failure.Tracker), Printable(reason))
	if m.shownStacks[reason] {
		return text
	} else if m.shownStacks == nil {
		m.shownStacks = map[string]bool{}
	}
	m.shownStacks[reason] = true
	for line := range strings.Lines(rest) {
		text += "    " + Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")) + "\n"
	}
	return text
}

// A JobError is the error of a job that ran, and failed or was killed. The
// client's log has told of it already, in Hadoop's words.
type JobError struct{ rpc.JobStatus }

func (job JobError) Error() string {
	return fmt.Sprintf("%s did not succeed: %s", job.ID, job.Failure)
}

// conclude reports on a job that has finished.
func (m *monitor) conclude(ctx context.Context, output string) (rpc.Counters, error) {
	status := m.report.Status
	succeeded := status.State == rpc.JobSucceeded
	if m.client.Terminal != nil {
		if !succeeded {
			m.client.logf(info, "%s  %.60s %s", m.job, status.Name, status.State)
			return nil, JobError{status} // which the driver shows, or deals with
		}
		fmt.Fprint(m.client.Log, m.summary(ctx, output))
		return m.report.Counters, nil
	}
	if succeeded {
		m.client.logf(info, "Job %s completed successfully", m.job)
	} else {
		fmt.Fprintf(m.client.Log, "%sJob %s failed with state %s due to: %s\n", logPrefix(info), m.job, status.State, quoted(status.Failure))
	}
	var counters strings.Builder
	WriteCounters(&counters, m.report.Counters)
	fmt.Fprint(m.client.Log, logPrefix(info)+counters.String())
	if !succeeded {
		return nil, JobError{status}
	}
	if output != "" {
		m.client.logf(info, "Output directory: %s", output)
	}
	return m.report.Counters, nil
}
