package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"

	"howdah/client"
	"howdah/conf"
	"howdah/jobtracker"
	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker"
)

// openEmbedded starts a JobTracker and a TaskTracker in this process. They are
// the daemons' own code, joined by connections in memory.
func openEmbedded(c *conf.Config) (*jobCluster, error) {
	scratch, err := makeScratchDir(c)
	if err != nil {
		return nil, fmt.Errorf("cannot make scratch space: %w; set TMPDIR or %s", err, conf.LocalDir.Name)
	}
	log := embeddedLogger(c)
	jobTracker, err := jobtracker.OpenEmbedded(c, scratch, log)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	stopJobTracker := inBackground(jobTracker.Run)
	connections, hangUp := context.WithCancel(context.Background())
	stop := func() error {
		hangUp()
		return errors.Join(stopJobTracker(), os.RemoveAll(scratch))
	}
	connectAs := func(name string, role rpc.Role) rpc.Caller {
		return rpc.NewLeader(rpc.NewClient("the embedded JobTracker", jobTracker.Server().InMemory(connections, rpc.Peer{Name: name, Role: role})))
	}

	taskTracker, err := tasktracker.OpenEmbedded(c, scratch, connectAs("tasktracker-1", rpc.RoleTaskTracker), log)
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	stopTaskTracker := inBackground(taskTracker.Run)
	return &jobCluster{
		Client: client.Client{
			Leader: connectAs(conf.UserName(), rpc.RoleUser), Files: store.Local,
			StagingDir: filepath.Join(scratch, "staging"), Log: os.Stderr,
		},
		slots: func(context.Context) (rpc.Slots, error) { return taskTracker.Slots(), nil },
		close: func() error { return errors.Join(stopTaskTracker(), stop()) },
	}, nil
}

func makeScratchDir(c *conf.Config) (string, error) {
	parent := os.TempDir()
	if conf.LocalDir.IsSet(c) {
		parent = conf.LocalDir.Get(c)
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return "", err
		}
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "howdah-")
}

// embeddedLogger is quiet unless asked: the client says all that a user needs.
func embeddedLogger(c *conf.Config) logrus.FieldLogger {
	level, err := logrus.ParseLevel(conf.LogLevel.Get(c))
	if err != nil || !conf.LogLevel.IsSet(c) {
		return newLogger(io.Discard, logrus.PanicLevel)
	}
	return newLogger(os.Stderr, level)
}

// inBackground starts run, and returns the function that ends it and waits.
func inBackground(run func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	return func() error {
		cancel()
		return <-done
	}
}
