package tasktracker

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/rpc"
	"howdah/tasktracker/disks"
	"howdah/tasktracker/tasklog"
)

// An attempt is one run of a task on this tracker.
type attempt struct {
	rpc.Assignment // whose paths are set once it has a disk
	job            *job
	disk           atomic.Pointer[disks.Disk]
	logs           *tasklog.Attempt // from its start
	scratchStamp   time.Time        // see scratch

	ctx    context.Context // ends when the attempt is killed or over
	cancel context.CancelFunc

	// beaten is set by each sign of progress. While waiting is, none is needed.
	beaten, waiting atomic.Bool

	// These are under Tracker.mu.
	report      rpc.AttemptReport
	queued      time.Time
	awaitedFile string // the hash of the file that is being localised for it

	// input is a reduce's.
	input struct {
		sync.Mutex
		fetched bool
		untold  []rpc.MapSegment // those that the child has yet to ask for
	}
}

// An outcome is how an attempt ended.
type outcome struct {
	rpc.TaskResult
	// excused says that the failure is the tracker's, and does not count.
	excused bool
	// declined says that the tracker will run no task of this job.
	declined bool
	reusable *process
}

func failure(err error) outcome { return outcome{TaskResult: rpc.TaskResult{Failure: err.Error()}} }

func (a *attempt) beat() { a.beaten.Store(true) }

// runsJobCode is false for setup and cleanup tasks.
func (a *attempt) runsJobCode() bool { return a.Attempt.Task.Kind <= rpc.ReduceTask }

// stop kills the attempt. The caller holds Tracker.mu.
func (a *attempt) stop() {
	if a.report.State == rpc.AttemptRunning {
		a.report.State = rpc.AttemptStopping
		a.cancel()
	}
}

// launch starts an attempt as soon as it has a slot. The caller holds t.mu.
func (t *Tracker) launch(ctx context.Context, launch rpc.Launch) {
	id := launch.Attempt
	j := t.jobOf(ctx, launch)
	launch.Job = nil // a child gets the secrets only as this tracker has confined them
	a := &attempt{
		Assignment: rpc.Assignment{Launch: launch, Storage: j.storage.secrets},
		job:        j,
		report:     rpc.AttemptReport{ID: id, Slot: launch.Slot, Width: launch.Width},
	}
	a.ctx, a.cancel = context.WithCancel(j.ctx)
	t.attempts[id] = a
	t.enqueue(a)
}

// start runs an attempt that has its slots. The caller holds t.mu.
func (t *Tracker) start(a *attempt) {
	j := a.job
	// Taken here and not in the goroutine, so that maps, which come first in a
	// reply, get the children whose sort memory is warm.
	p := t.takeIdle(a)
	work, abort := context.WithCancelCause(a.ctx)
	j.users.Go(func() {
		// Any step of the work may hang on a disk, so a supervisor takes over if it lasts.
		done := make(chan outcome, 1)
		supervisor := time.AfterFunc(watchInterval, func() { t.finish(a, t.supervise(work, abort, a, done)) })
		a.logs = t.logs.Begin(a.Attempt)
		end := t.execute(work, a, p)
		a.endLogs(end)
		spared := end.reusable != nil && end.Failure == "" && a.spareScratch()
		if done <- end; supervisor.Stop() {
			t.finish(a, end)
		}
		if !spared {
			t.removeScratch(a)
		}
	})
}

// finish records an attempt's result, and has it reported at once.
func (t *Tracker) finish(a *attempt, end outcome) {
	defer a.cancel()
	if d := a.disk.Load(); d != nil {
		d.Done()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if end.reusable != nil && a.job.ctx.Err() == nil {
		t.idle = append(t.idle, end.reusable)
	}
	// Fetched output was checked as it came, so damage to that is not its map's doing.
	lost := slices.DeleteFunc(end.LostOutputs, func(id rpc.AttemptID) bool { return a.job.outputs[id].index == nil })

	report := rpc.AttemptReport{ID: a.Attempt, Slot: a.Slot, Width: a.Width, Diagnostic: rpc.ClipDiagnostic(end.Failure)}
	headline, _, _ := strings.Cut(report.Diagnostic, "\n")
	log := func() logrus.FieldLogger { return t.log.WithField("attempt", a.Attempt) }
	switch {
	case a.ctx.Err() != nil:
		report.State, report.Diagnostic = rpc.AttemptKilled, "killed"
		log().Info("killed")
	case len(lost) > 0 || end.excused:
		report.State, report.LostOutputs, report.Declined = rpc.AttemptKilled, lost, end.declined
		log().Warnf("stopped through no fault of its own: %q", headline)
	case end.Failure != "":
		report.State, report.Fatal = rpc.AttemptFailed, end.Fatal
		log().Warnf("failed: %q", headline)
	default:
		report.State, report.Progress, report.Counters, report.Wrote = rpc.AttemptSucceeded, 1, end.Counters, end.Wrote
		if len(end.Index) > 0 {
			a.job.outputs[a.Attempt], report.Digest = mapOutput{a.disk.Load(), end.Index}, digestOf(end.Index)
		}
		a.job.cleanedUp = a.job.cleanedUp || a.Attempt.Task.Kind == rpc.CleanupTask
	}
	a.report = report
	t.ended[a.Attempt.Task.Kind][report.State]++
	t.vacate(a)
	// While a queue keeps the slots busy, successes are reported many at a time.
	if t.untold++; report.State != rpc.AttemptSucceeded || t.untold > len(t.queue) {
		t.interrupt()
	}
}

// digestOf sums up a map's output, to tell whether a rerun gave the same.
func digestOf(index []rpc.Extent) uint64 {
	var summary []byte
	for _, extent := range index {
		summary = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(summary, uint64(extent.Length)), extent.Checksum)
	}
	digest := sha256.Sum256(summary)
	return binary.BigEndian.Uint64(digest[:])
}

// update changes the report of an attempt that is still running.
func (t *Tracker) update(a *attempt, change func(*rpc.AttemptReport)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !a.report.State.Finished() {
		change(&a.report)
	}
}
