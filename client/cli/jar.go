package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/client/examples"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
	"howdah/tasktracker/child"
	"howdah/tasktracker/streaming"
)

// interruptedExit is what shells report for a command that Ctrl-C ended.
const interruptedExit = 130

var errInterrupted = errors.New("interrupted")

func jarCommand() *cli.Command {
	return &cli.Command{
		Name:      "jar",
		Usage:     "run a job",
		ArgsUsage: "PROGRAM [-D KEY=VALUE]... [-conf FILE] [-jt local|HOST:PORT] ARGS",
		Description: "PROGRAM is a Go program on the job API: the directory of its source, which is built\n" +
			"for this machine and for the cluster's, or an executable.\n" +
			"Or it is `examples`, and ARGS is one of:\n" +
			examples.Usage() + "\n" +
			"Or it is hadoop-streaming.jar, which need not exist; see `howdah streaming -help`.\n" +
			"Ctrl-C kills the job.",
		SkipFlagParsing: true,
		HideHelp:        true,
		Action:          withHelp(runJar),
	}
}

// programCommand is how a built-in program starts, as a driver or as a child.
func programCommand() *cli.Command {
	return &cli.Command{
		Name:   rpc.BuiltinCommand,
		Hidden: true,
		Action: func(cmd *cli.Context) error {
			switch name := cmd.Args().First(); name {
			case examplesProgram:
				examples.Program.Main()
			case streaming.Name:
				tracker, err := rpc.DialParent()
				if err != nil {
					return err
				}
				child.Run(tracker, streaming.Find)
			default:
				return fmt.Errorf("this howdah has no built-in program %q", name)
			}
			return nil
		},
	}
}

func runJar(cmd *cli.Context) error {
	if args, ok := cutStreamingJar(cmd.Args().Slice()); ok {
		return runStreaming(cmd, args)
	}
	c, args, err := parseGenericOptions(cmd.Args().Slice())
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return misuse(cmd, "name a job's program, or `examples`")
	}
	return withCluster(cmd.Context, c, func(ctx context.Context, _ bool, open func() (*jobCluster, error)) error {
		d := &driverHost{
			cluster: open, terminal: client.TerminalOf(os.Stderr),
			invocation: rpc.Invocation{Command: "howdah jar " + args[0], Args: args[1:], Conf: driverSettings(c)},
		}
		if d.program, err = findProgram(ctx, args[0], d.via(os.Stderr)); err != nil {
			return err
		}
		defer d.program.discard()
		return d.run(ctx)
	})
}

// driverSettings spells out the keytab, as a driver has no configuration directory.
func driverSettings(c *conf.Config) map[string]string {
	values := c.Values()
	if conf.Keytab.IsGiven(c) {
		values[conf.Keytab.Name] = conf.Keytab.Get(c)
	}
	return values
}

// An interruptionError is the error of work that a signal ended.
type interruptionError struct{ error }

func (interruptionError) ExitCode() int { return interruptedExit }

// withCluster gives work the way to the configured cluster, or to an embedded one
// that lasts as long as work does. The signals that kill a job end its context.
func withCluster(ctx context.Context, c *conf.Config, work func(ctx context.Context, embedded bool, open func() (*jobCluster, error)) error) error {
	jobTrackers, err := c.JobTrackers()
	if err != nil {
		return err
	}
	embedded := len(jobTrackers) == 0

	ctx, stop := signal.NotifyContext(ctx, endingSignals(embedded)...)
	defer stop()
	// A closed pipe on stderr must not end this process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	var over atomic.Bool
	open := sync.OnceValues(func() (*jobCluster, error) {
		switch {
		case over.Load():
			return nil, errInterrupted
		case embedded:
			return openEmbedded(c)
		}
		return openConfigured(c)
	})
	err = work(ctx, embedded, open)
	over.Store(true)
	if cluster, notOpen := open(); notOpen == nil {
		err = errors.Join(err, cluster.close(), cluster.Files.Close())
	}
	if err != nil && ctx.Err() != nil {
		return interruptionError{err}
	}
	return err
}

// endingSignals are those that kill the job. On a cluster, a job outlives the
// terminal that it came from; on an embedded one it cannot.
func endingSignals(embedded bool) []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if embedded && !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// A jobCluster is where jobs run.
type jobCluster struct {
	client.Client
	// Files is for the planning of jobs that have no driver.
	Files *mount.Table
	slots func(context.Context) (rpc.Slots, error)
	close func() error
}

func resolveStaging(c *conf.Config) (string, error) {
	staging, err := conf.StagingDir.URI(c)
	if err == nil {
		staging, err = store.Resolve(c, staging)
	}
	if err != nil {
		return "", fmt.Errorf("%w; correct %s", err, conf.StagingDir.Name)
	}
	return staging, nil
}

func openConfigured(c *conf.Config) (*jobCluster, error) {
	staging, err := resolveStaging(c)
	if err != nil {
		return nil, err
	}
	leader, err := connect(c)
	if err != nil {
		return nil, err
	}
	cluster := &jobCluster{Client: client.Client{Leader: leader, Site: c, StagingDir: staging, Log: os.Stderr}, Files: mount.New(c)}
	jobTrackers, _ := c.JobTrackers() // which connect has read
	cluster.Pages = jobTrackers[0].Pages()
	cluster.slots = cluster.Slots
	cluster.close = func() error {
		leader.Close()
		return nil
	}
	return cluster, nil
}
