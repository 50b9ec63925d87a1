package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/client/examples"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// interruptedExit is what shells report for a command that Ctrl-C ended.
const interruptedExit = 130

var errInterrupted = errors.New("interrupted")

func jarCommand() *cli.Command {
	return &cli.Command{
		Name:      "jar",
		Usage:     "run a job",
		ArgsUsage: "PROGRAM [-D KEY=VALUE]... [-conf FILE] [-jt local|HOST:PORT] ARGS",
		Description: "PROGRAM is a Go program on the job API: built, or the directory of its source.\n" +
			"Or it is `examples`, and ARGS is one of:\n" +
			"   wordcount|sort|sumby INPUT... OUTPUT\n" +
			"   sleep [-m MAPS] [-r REDUCES] [-mt MAP_MS] [-rt REDUCE_MS]\n" +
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
			if name := cmd.Args().First(); name != examplesProgram {
				return fmt.Errorf("this howdah has no built-in program %q", name)
			}
			examples.Program.Main()
			return nil
		},
	}
}

func runJar(cmd *cli.Context) error {
	c, args, err := parseGenericOptions(cmd.Args().Slice())
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return misuse(cmd, "name a job's program, or `examples`")
	}
	jobTrackers, err := c.JobTrackers()
	if err != nil {
		return err
	}
	embedded := len(jobTrackers) == 0

	ctx, stop := signal.NotifyContext(cmd.Context, endingSignals(embedded)...)
	defer stop()
	// A closed pipe on stderr must not end this process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	err = runProgram(ctx, c, embedded, args[0], args[1:])
	if err != nil && ctx.Err() != nil {
		return cli.Exit(err, interruptedExit)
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

func runProgram(ctx context.Context, c *conf.Config, embedded bool, name string, args []string) (err error) {
	program, discard, err := findProgram(ctx, name)
	if err != nil {
		return err
	}
	defer discard()

	open := openConfigured
	if embedded {
		open = openEmbedded
	}
	d := &driverHost{
		name: name, program: program,
		invocation: rpc.Invocation{Command: "howdah jar " + name, Args: args, Conf: c.Values()},
		cluster:    sync.OnceValues(func() (*jobCluster, error) { return open(c) }),
	}
	go d.cluster() //nolint:errcheck // a head start, while the driver loads; its first call gets the result
	defer func() {
		if cluster, notOpen := d.cluster(); notOpen == nil {
			err = errors.Join(err, cluster.close())
		}
	}()
	return d.run(ctx)
}

// A jobCluster is where jobs run.
type jobCluster struct {
	client.Client
	slots func(context.Context) (rpc.Slots, error)
	close func() error
}

func openConfigured(c *conf.Config) (*jobCluster, error) {
	leader, err := connect(c)
	if err != nil {
		return nil, err
	}
	cluster := &jobCluster{Client: client.Client{Leader: leader, Files: store.Local, Log: os.Stderr}}
	cluster.slots = cluster.Slots
	cluster.close = func() error {
		leader.Close()
		return nil
	}
	cluster.StagingDir, err = filepath.Abs(conf.StagingDir.Get(c))
	return cluster, err
}
