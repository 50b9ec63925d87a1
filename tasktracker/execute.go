package tasktracker

import (
	"cmp"
	"context"
	"errors"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/disks"
)

// execute runs an attempt in p or, if that is nil, in a new child.
func (t *Tracker) execute(ctx context.Context, a *attempt, p *process) outcome {
	if err := t.admitJob(a.job); err != nil {
		end := failure(err)
		end.excused, end.declined = true, true
		return end
	}
	if err := a.job.storage.err; err != nil {
		return outcome{TaskResult: rpc.TaskResult{Failure: err.Error(), Fatal: true}}
	}
	// A map only adds to a full disk, where the other tasks lead to its being freed.
	disk, err := t.disks.Pick(disks.Need{Room: a.Attempt.Try > 0, Reserve: a.Attempt.Task.Kind != rpc.MapTask})
	if err != nil {
		end := failure(err)
		end.reusable = p
		end.excused = t.diskTrouble() != nil && a.Attempt.Try < excusedTries
		return end
	}
	a.disk.Store(disk)

	var end outcome
	if err := t.prepare(ctx, a); err != nil {
		end = failure(err)
		end.reusable = p
	} else {
		end = t.runInChild(ctx, a, p)
	}
	if end.Failure != "" {
		return t.clearFailure(a, end)
	}
	return end
}

// prepare gives an attempt its directories and its job's files.
func (t *Tracker) prepare(ctx context.Context, a *attempt) (err error) {
	j, disk := a.job, a.disk.Load()
	if !j.account.IsOwn() { // the disk may have been out of use when the job was admitted
		if err := checkGuarded(disk.Dir, conf.LocalDir.Name); err != nil {
			return err
		}
	}
	j.use(disk)
	a.OutputPath = j.outputPath(disk, a.Attempt)
	if dir := j.Files.StagingDir; dir != "" {
		a.Receipt = store.Join(dir, "published")
	}
	if err := a.makeScratch(); err != nil {
		return err
	}
	if a.JobDir, err = j.sharedDir(disk); err != nil {
		return err
	}
	if a.PlanPath, err = t.localiseStaged(ctx, a, "plan", j.Files.Plan); err != nil || !a.runsJobCode() {
		return err
	}
	return t.linkCached(ctx, a)
}

func (t *Tracker) runInChild(ctx context.Context, a *attempt, p *process) outcome {
	if p != nil && !p.resume(ctx, a) {
		p.destroy()
		p = nil
	}
	if p == nil {
		var err error
		if p, err = t.startProcess(ctx, a); err != nil {
			return failure(err)
		}
		t.setStatus(a, "waiting for the job's program to ask for its task")
		p.handOver(ctx, a) // if it is not taken, the wait below tells why
	}

	var end outcome
	select {
	case end.TaskResult = <-p.results:
	case <-ctx.Done():
		end = failure(context.Cause(ctx))
		if errors.Is(context.Cause(ctx), errNoProgress) {
			p.dumpStacks()
		}
	case <-p.ctx.Done():
		p.destroy()
		end.Failure = cmp.Or(p.explainOverrun(a), explainExit(p.howItEnded(), string(a.logs.Tail(rpc.StderrLog, crashReportSize))))
		return end
	}
	// A failure may have left the child in any state. And it may be counting on the
	// processes that it has left running, which must end with the attempt.
	if end.Failure == "" && ctx.Err() == nil && !p.tree.HasOthers() {
		p.tap.Drain()
		end.reusable = p
	} else {
		p.destroy()
	}
	if end.Failure != "" { // the kernel may have killed the task's command first
		end.Failure = cmp.Or(p.explainOverrun(a), end.Failure)
	}
	return end
}

func (t *Tracker) setStatus(a *attempt, status string) {
	t.update(a, func(r *rpc.AttemptReport) { r.Status = rpc.ClipStatus(status) })
}

func (t *Tracker) removeScratch(a *attempt) {
	if d := a.disk.Load(); d != nil {
		if err := d.Remove(a.ScratchDir); err != nil {
			t.log.WithError(err).WithField("attempt", a.Attempt).Warn("cannot remove the attempt's scratch files")
		}
	}
}
