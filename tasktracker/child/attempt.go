package child

import (
	"cmp"
	"context"
	"errors"
	"syscall"
	"time"

	"howdah/rpc"
	"howdah/store/commit"
	"howdah/store/text"
	"howdah/tasktracker/segment"
)

// An attempt is one run of a task.
type attempt struct {
	*child
	Task
	place  *commit.Attempt // under the job's output, once the attempt has begun there
	result rpc.TaskResult
	merged time.Time // when a reduce began the last pass, which feeds the reducer
}

func (a *attempt) run(ctx context.Context) rpc.TaskResult {
	startCPU := cpuTime()
	if err := a.perform(ctx); err != nil {
		return rpc.TaskResult{
			Failure:     rpc.ClipDiagnostic(cmp.Or(err.Error(), "an error with no message")),
			Fatal:       errors.Is(err, text.ErrBadInput) || spoilsOutput(err),
			LostOutputs: a.result.LostOutputs,
		}
	}
	if kind := a.Attempt.Task.Kind; kind == rpc.MapTask || kind == rpc.ReduceTask {
		a.CountOwn(rpc.FrameworkGroup, "CPU time spent (ms)", (cpuTime() - startCPU).Milliseconds())
	}
	a.result.Counters = a.Counters()
	return a.result
}

func (a *attempt) perform(ctx context.Context) (err error) {
	defer recoverInto(&err)
	if err := enter(a.Assignment); err != nil {
		return err
	}
	if err := a.loadPlan(a.PlanPath); err != nil {
		return err
	}
	defer a.begin(ctx)()
	if sorts := a.Attempt.Task.Kind == rpc.MapTask && a.plan.Reduces > 0; !sorts {
		a.limitHeap(a.Limits, 0)
	}
	defer a.reportProgress(ctx)()
	defer a.profile()()

	switch a.Attempt.Task.Kind {
	case rpc.MapTask:
		return a.runMap()
	case rpc.ReduceTask:
		return a.runReduce(ctx)
	case rpc.SetupTask:
		return a.runSetup()
	default:
		return a.runCleanup()
	}
}

// begin fills in the Task.
func (a *attempt) begin(ctx context.Context) (end func()) {
	a.Conf, a.Files, a.Reduces, a.Lines = a.conf, a.files, a.plan.Reduces, lineOptions(a.conf, a.Launch)
	a.Context, end = context.WithCancel(ctx)
	a.Create, a.running = a.create, &a.Task
	return end
}

func (a *attempt) countTally(tally segment.Tally) {
	a.CountOwn(rpc.FrameworkGroup, CombineInputRecords, tally.CombinedFrom)
	a.CountOwn(rpc.FrameworkGroup, "Combine output records", tally.CombinedInto)
	a.CountOwn(rpc.FrameworkGroup, "Spilled Records", tally.Written)
}

// cpuTime includes the commands that the process has waited for.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // fails only on a bad argument
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
