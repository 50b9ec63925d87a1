package tasktracker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"howdah/rpc"
	"howdah/tasktracker/disks"
	"howdah/tasktracker/proctree"
	"howdah/tasktracker/tasklog"
)

// quitPatience is how long a child has to print its stacks, or to be reaped.
const quitPatience = 2 * time.Second

// A process is a child: the job's program, running one attempt at a time.
type process struct {
	job  *job
	home *disks.Disk // has its program
	cmd  *exec.Cmd
	tree *proctree.Tree
	tap  *tasklog.Tap

	ctx  context.Context // ends when the child has exited, or is to be killed
	kill context.CancelFunc
	gone chan struct{} // closed when its whole tree has been killed

	assigned chan *attempt
	current  atomic.Pointer[attempt]
	results  chan rpc.TaskResult

	// memoryMB is the limit of the maps or reduces that it has run, if it has.
	memoryMB *int
	overrun  atomic.Int64 // the bytes that it was killed for holding

	exited chan struct{}
	end    string // how it ended, once exited is closed
}

// startProcess forks a child, whose output at first goes to a's logs.
func (t *Tracker) startProcess(ctx context.Context, a *attempt) (p *process, err error) {
	j := a.job
	program := rpc.Program{Path: t.self, Builtin: j.Files.Builtin}
	if program.Builtin == "" {
		if program.Path, err = t.localiseStaged(ctx, a, "program", j.Files.Programs[rpc.OwnPlatform]); err != nil {
			return nil, err
		}
	}
	p = &process{
		job: j, home: a.disk.Load(), gone: make(chan struct{}), exited: make(chan struct{}),
		assigned: make(chan *attempt), results: make(chan rpc.TaskResult, 1),
	}
	if p.tap, err = tasklog.NewTap(a.logs, j.account.IDs()); err != nil {
		return nil, fmt.Errorf("cannot make the pipes for the task's logs: %w", err)
	}
	serve, err := t.fork(a, p, program)
	// A fork elsewhere in this process may hold the freshly copied program open
	// for writing until it execs.
	const busyPause, busyTries = 2 * time.Millisecond, 5000
	for try := 0; errors.Is(err, syscall.ETXTBSY) && try < busyTries && rpc.Pause(ctx, busyPause) == nil; try++ {
		serve, err = t.fork(a, p, program)
	}
	if err != nil {
		p.tap.Close()
		return nil, fmt.Errorf("cannot start the job's program: %w", err)
	}

	p.ctx, p.kill = context.WithCancel(j.ctx)
	served := make(chan error, 1)
	go func() { served <- serve(p.ctx) }()
	p.watch()
	go func() {
		_ = p.cmd.Wait() // ProcessState tells the rest
		p.kill()
		p.end = p.cmd.ProcessState.String()
		if err := <-served; rpc.CodeOf(err) == rpc.Refused {
			p.end = err.Error()
		}
		close(p.exited)
	}()
	j.users.Go(func() {
		defer close(p.gone)
		<-p.ctx.Done()
		if !p.tree.Kill() {
			t.log.WithField("job", j.id).Warnf("process %d, or one that it started, does not end when it is killed", p.cmd.Process.Pid)
		}
		p.awaitExit()
		p.tap.Close()
	})
	if err := p.limitMemory(a); err != nil {
		p.destroy()
		return nil, err
	}
	return p, nil
}

func (t *Tracker) fork(a *attempt, p *process, program rpc.Program) (serve func(context.Context) error, err error) {
	stdout, stderr, syslog := p.tap.Ends()
	p.cmd = program.Command()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = a.WorkDir, t.childEnvironment(a.job), stdout, stderr
	p.cmd.ExtraFiles = []*os.File{syslog}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.job.account.IDs()}
	p.tree, err = t.processes.Start(p.cmd, func() (err error) {
		serve, err = t.umbilical(p).StartChild(p.cmd, rpc.TaskDuty)
		return err
	})
	return serve, err
}

// handOver reports whether the child took the attempt.
func (p *process) handOver(ctx context.Context, a *attempt) bool {
	select {
	case p.assigned <- a:
		return true
	case <-p.ctx.Done():
	case <-ctx.Done():
	}
	return false
}

// resume is handOver for an idle child, whose faults are not this attempt's.
func (p *process) resume(ctx context.Context, a *attempt) bool {
	return p.limitMemory(a) == nil && p.handOver(ctx, a)
}

// dumpStacks has Go's runtime print each goroutine to the child's stderr, and exit.
func (p *process) dumpStacks() {
	for _, signal := range []os.Signal{syscall.SIGQUIT, syscall.SIGCONT} {
		_ = p.cmd.Process.Signal(signal) // it may be gone already
	}
	_ = rpc.Pause(p.ctx, quitPatience)
}

// destroy ends the child and all that it started.
func (p *process) destroy() {
	p.kill()
	<-p.gone
}

func (p *process) awaitExit() {
	select {
	case <-p.exited:
	case <-time.After(quitPatience):
	}
}

func (p *process) howItEnded() string {
	select {
	case <-p.exited:
		return p.end
	default:
		return "killed"
	}
}

// takeIdle returns the most recently used child that suits an attempt. If there
// is none, it makes room for a new one: there are never more children than slots.
// The caller holds t.mu, and has counted the attempt.
func (t *Tracker) takeIdle(a *attempt) *process {
	t.idle = slices.DeleteFunc(t.idle, func(p *process) bool {
		if p.home.State().Failed() {
			p.kill()
		}
		return p.ctx.Err() != nil
	})
	for i, p := range slices.Backward(t.idle) {
		if p.job == a.job && p.fitsMemoryOf(a) {
			t.idle = slices.Delete(t.idle, i, i+1)
			return p
		}
	}
	if len(t.idle) > 0 && len(t.idle)+t.busy[rpc.MapTask]+t.busy[rpc.ReduceTask] > t.info.MapSlots+t.info.ReduceSlots {
		t.idle[0].kill()
		t.idle = slices.Delete(t.idle, 0, 1)
	}
	return nil
}
