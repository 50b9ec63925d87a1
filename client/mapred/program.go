package mapred

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"howdah/client"
	"howdah/client/mapred/internal/host"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store/mount"
	"howdah/tasktracker/child"
)

// Main is the whole of a program that runs one job, with the arguments of
// [ParseFiles]. It does not return.
func Main(job Definition) {
	Program{Jobs: []Definition{job}, Drive: func(ctx context.Context, d *Driver) error {
		run, err := ParseFiles(d.Args)
		if err == nil {
			_, err = d.Run(ctx, job.String(), run)
		}
		return err
	}}.Main()
}

// A Program has its own arguments, or several jobs.
type Program struct {
	// Jobs lists every job that Drive may run, so that tasks can find them.
	Jobs []Definition
	// Drive runs once, on the user's machine. At Ctrl-C, howdah kills its jobs and
	// ends its process, so deferred calls do not run.
	Drive func(ctx context.Context, d *Driver) error
}

// Main does what howdah started this process for. It does not return.
func (p Program) Main() {
	err := p.run()
	if err == nil {
		os.Exit(0)
	}
	// Unavailable means that howdah hung up, and it says why itself.
	if rpc.CodeOf(err) != rpc.Unavailable {
		fmt.Fprintln(os.Stderr, "howdah:", client.Printable(err.Error()))
	}
	os.Exit(1)
}

func (p Program) run() error {
	parent, err := rpc.DialParent()
	if errors.Is(err, rpc.ErrNoParent) {
		return fmt.Errorf("this program is a job; run it with `howdah jar %s ARGS`", os.Args[0])
	} else if err != nil {
		return err
	}
	if parent.Duty == rpc.TaskDuty {
		child.Run(parent, p.compile)
	}

	ctx := context.Background()
	invocation, err := rpc.GetInvocation.Call(ctx, parent, rpc.Empty{})
	if err != nil {
		return err
	}
	// A terminal's hang-up is howdah's to answer: if it ended the driver first,
	// howdah would kill a job that should outlive them both.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	go func() {
		parent.AwaitEnd()
		os.Exit(1)
	}()
	return p.driveOn(ctx, host.Jar{Parent: parent}, invocation)
}

func init() { host.Register(Program.driveOn) }

func (p Program) driveOn(ctx context.Context, on host.Host, invocation rpc.Invocation) error {
	settings, err := conf.FromValues(invocation.Conf)
	if err != nil {
		return err
	}
	if err := checkParams(invocation.Conf); err != nil {
		return err
	}
	if p.Drive == nil {
		return errors.New("the program has no Drive function")
	}
	files := mount.New(settings)
	defer files.Close()
	return p.Drive(ctx, &Driver{
		Args: invocation.Args, command: invocation.Command, program: p, host: on, conf: settings, files: files,
		scratch: sync.OnceValues(func() (string, error) { return on.Scratch(ctx) }), temps: map[string]string{},
	})
}

func (p Program) compile(plan *rpc.Plan, settings *conf.Config) (child.Job, error) {
	job, err := p.find(plan.Job)
	if err != nil {
		return child.Job{}, err
	}
	return job.compile(plan, settings), nil
}

func (p Program) find(name string) (found Definition, err error) {
	for _, job := range p.Jobs {
		if job.String() != name {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("two of the program's Jobs are called %q; give each its own Name", name)
		}
		found = job
	}
	if found == nil {
		return nil, fmt.Errorf("the job %q is not among the program's Jobs; list it there, so that tasks can find it", name)
	}
	return found, nil
}
