package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/rpc"
)

// outputPatience bounds the wait for output from what a process has left running.
const outputPatience = time.Second

// A driverHost runs a job's program as the driver, and runs the jobs it plans.
type driverHost struct {
	program    *jobProgram
	invocation rpc.Invocation
	cluster    func() (*jobCluster, error)
	terminal   *client.Terminal // nil unless stderr is one
	// shipped is the program as TaskTrackers need it.
	shipped func() (rpc.Program, error)

	introduced atomic.Bool
	// jobErr is how a job that was interrupted ended, which the driver cannot tell.
	jobErr atomic.Pointer[error]

	stops   jobStops
	scratch driverScratch
}

// run returns when the driver has exited and its jobs have finished. If either
// ctx or the driver ends while a job runs, the job is killed.
func (d *driverHost) run(ctx context.Context) error {
	// This has a head start while the driver loads, and sees the same source.
	building, stopBuilding := context.WithCancel(ctx)
	d.shipped = sync.OnceValues(func() (rpc.Program, error) { return d.ship(building) })
	var builder sync.WaitGroup
	defer builder.Wait()
	defer stopBuilding()
	builder.Go(func() { _, _ = d.shipped() }) // each job gets the result

	name, process := d.program.name, d.program.Command()
	process.Stdin, process.Stdout, process.Stderr = os.Stdin, d.via(os.Stdout), d.via(os.Stderr)
	process.WaitDelay = outputPatience
	serve, err := d.server().StartChild(process, rpc.DriverDuty)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	stop := context.AfterFunc(ctx, func() { _ = process.Process.Kill() }) // it may be gone already
	defer stop()
	greetingErr := serve(ctx)
	_ = process.Wait() // ProcessState tells the rest
	d.scratch.remove()

	switch state := process.ProcessState; {
	case ctx.Err() != nil:
		if jobErr := d.jobErr.Load(); jobErr != nil {
			return *jobErr
		}
		return errInterrupted
	case rpc.CodeOf(greetingErr) == rpc.Refused:
		return fmt.Errorf("cannot run %s: %w: point the `replace` line of its go.mod at this howdah's source, PREFIX/share/howdah", name, greetingErr)
	case !d.introduced.Load():
		return fmt.Errorf("%s is not a howdah job: it ended (%s) without calling mapred.Main", name, state)
	case state.Success():
		return nil
	case state.Exited():
		return cli.Exit("", state.ExitCode()) // the driver has said why
	default:
		return fmt.Errorf("%s ended (%s)", name, state)
	}
}

// via returns the way to write to file that keeps clear of the progress bars.
func (d *driverHost) via(file *os.File) io.Writer {
	if d.terminal != nil && d.terminal.Shares(file) {
		return d.terminal
	}
	return file
}

func (d *driverHost) ship(ctx context.Context) (rpc.Program, error) {
	cluster, err := d.cluster()
	if err != nil || d.program.Builtin != "" {
		return d.program.Program, err
	}
	platforms, err := cluster.Platforms(ctx)
	if err != nil {
		return rpc.Program{}, err
	}
	return d.program.forTrackers(ctx, platforms)
}

func (d *driverHost) runJob(ctx context.Context, plan rpc.Plan) (rpc.Counters, error) {
	cluster, err := d.cluster()
	if err != nil {
		return nil, err
	}
	program, err := d.shipped()
	if err != nil {
		return nil, err
	}
	submitter := cluster.Client
	submitter.Log, submitter.Terminal = d.via(os.Stderr), d.terminal
	ctx, release := d.stops.watch(ctx, plan.Token)
	defer release()
	return submitter.Run(ctx, program, plan)
}

func (d *driverHost) server() *rpc.Server {
	server := new(rpc.Server)
	rpc.Handle(server, rpc.GetInvocation, func(context.Context, rpc.Peer, rpc.Empty) (rpc.Invocation, error) {
		d.introduced.Store(true)
		return d.invocation, nil
	})
	rpc.Handle(server, rpc.GetSlots, func(ctx context.Context, _ rpc.Peer, _ rpc.Empty) (slots rpc.Slots, err error) {
		cluster, err := d.cluster()
		if err == nil {
			slots, err = cluster.slots(ctx)
		}
		return slots, forDriver(err)
	})
	rpc.Handle(server, rpc.RunJob, func(ctx context.Context, _ rpc.Peer, plan rpc.Plan) (rpc.Counters, error) {
		counters, err := d.runJob(ctx, plan)
		if err != nil && ctx.Err() != nil {
			d.jobErr.Store(&err)
		}
		return counters, forDriver(err)
	})
	rpc.Handle(server, rpc.StopJob, func(_ context.Context, _ rpc.Peer, token string) (rpc.Empty, error) {
		d.stops.stop(token)
		return rpc.Empty{}, nil
	})
	rpc.Handle(server, rpc.GetScratch, func(context.Context, rpc.Peer, rpc.Empty) (dir string, err error) {
		cluster, err := d.cluster()
		if err == nil {
			dir, err = d.scratch.make(cluster)
		}
		return dir, forDriver(err)
	})
	return server
}

// forDriver drops an error's code, so that a driver can tell a cluster that is
// unavailable from a howdah that has hung up.
func forDriver(err error) error {
	if err == nil {
		return nil
	}
	return rpc.Errorf(rpc.Refused, "%v", err)
}
