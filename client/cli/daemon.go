package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"howdah/conf"
	"howdah/jobtracker"
	"howdah/jobtracker/heap"
	"howdah/tasktracker"
)

// A daemon holds its port and its state, and serves until its context ends.
type daemon interface {
	Run(context.Context) error
}

// A daemonKind is what differs between `jobtracker` and `tasktracker`.
type daemonKind struct {
	title      string
	configured func(*conf.Config) ([]conf.Daemon, error)
	open       func(c *conf.Config, name string, log logrus.FieldLogger) (daemon, error)
}

var jobTrackerKind = daemonKind{
	title:      "JobTracker",
	configured: configuredJobTrackers,
	open: func(c *conf.Config, name string, log logrus.FieldLogger) (daemon, error) {
		heap.SpaceCollections()
		return jobtracker.Open(c, name, log)
	},
}

func jobTrackerCommand() *cli.Command { return jobTrackerKind.command() }

func taskTrackerCommand() *cli.Command {
	return daemonKind{
		title:      "TaskTracker",
		configured: (*conf.Config).TaskTrackers,
		open: func(c *conf.Config, name string, log logrus.FieldLogger) (daemon, error) {
			return tasktracker.Open(c, name, log)
		},
	}.command()
}

func (kind daemonKind) command() *cli.Command {
	return &cli.Command{
		Name:        strings.ToLower(kind.title),
		Usage:       "run a " + kind.title + " in the foreground",
		ArgsUsage:   "[NAME]",
		Description: "NAME may be left out if only one " + kind.title + " is configured. SIGTERM or SIGINT stops it.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "pid-file", Usage: "write the process id to `FILE` once started"},
			&cli.UintFlag{
				Name: "ready-fd", DefaultText: "none",
				Usage: "write one line to descriptor `N` and close it: \"ready\", or why the daemon could not start",
			},
		},
		Action: kind.run,
	}
}

func (kind daemonKind) run(cmd *cli.Context) error {
	name, err := soleOperand(cmd)
	if err != nil {
		return err
	}
	starter, err := readyPipe(cmd)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context, unix.SIGTERM, os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	started, err := kind.start(cmd, name)
	if starter != nil {
		verdict := "ready"
		if err != nil {
			verdict = errorLine(err)
		}
		fmt.Fprintln(starter, verdict) // whoever started us may have left, and need not hear
		starter.Close()
	}
	if err != nil {
		return err
	}
	return started.Run(ctx)
}

// readyPipe returns the file that --ready-fd names, or nil.
func readyPipe(cmd *cli.Context) (*os.File, error) {
	if !cmd.IsSet("ready-fd") {
		return nil, nil
	}
	// The Go runtime's own descriptors are close-on-exec, and no inherited one is.
	fd := uintptr(cmd.Uint("ready-fd"))
	flags, err := unix.FcntlInt(fd, unix.F_GETFD, 0)
	if fd <= 2 || err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil, misuse(cmd, "--ready-fd %d is not an inherited descriptor above 2", fd)
	}
	return os.NewFile(fd, "ready-fd"), nil
}

func (kind daemonKind) start(cmd *cli.Context, name string) (daemon, error) {
	c, err := loadSite()
	if err != nil {
		return nil, err
	}
	if name, err = kind.choose(c, name); err != nil {
		return nil, err
	}
	level, err := logrus.ParseLevel(conf.LogLevel.Get(c))
	if err != nil {
		return nil, err
	}
	log := newLogger(cmd.App.ErrWriter, level)
	if conf.LogFormat.Get(c) == "json" {
		log.SetFormatter(&logrus.JSONFormatter{TimestampFormat: logTimeLayout, DisableHTMLEscape: true})
	}
	opened, err := kind.open(c, name, log)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Written only now, so that a second copy cannot replace the first one's.
	if path := cmd.String("pid-file"); path != "" {
		if err := os.WriteFile(path, fmt.Appendln(nil, os.Getpid()), 0o644); err != nil {
			return nil, fmt.Errorf("%s: cannot write the pid file: %w", name, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Values())) {
		if conf.Unused(key) {
			log.WithField("key", key).Warn("a site file sets a key that has no effect in howdah")
		}
	}
	return opened, nil
}

// choose checks the daemon's name, or supplies it if there is only one.
func (kind daemonKind) choose(c *conf.Config, name string) (string, error) {
	daemons, err := kind.configured(c)
	if err != nil {
		return "", err
	}
	var names []string
	for _, d := range daemons {
		names = append(names, d.Name)
	}
	switch {
	case slices.Contains(names, name):
		return name, nil
	case len(names) == 0:
		return "", fmt.Errorf("no %s is configured in %s", kind.title, c.Dir())
	case name != "":
		return "", fmt.Errorf("no %s is called %q; name one of %s", kind.title, name, strings.Join(names, ", "))
	case len(names) > 1:
		return "", fmt.Errorf("several %ss are configured; name one of %s", kind.title, strings.Join(names, ", "))
	}
	return names[0], nil
}
