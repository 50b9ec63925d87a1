package cli

import (
	"errors"
	"fmt"

	"howdah/conf"
	"howdah/rpc"
)

// loadSite reads the configuration directory that the environment names.
func loadSite() (*conf.Config, error) { return conf.Load(conf.Sources{Dir: conf.Dir()}) }

// configuredJobTrackers is for commands that mean nothing without a cluster.
func configuredJobTrackers(c *conf.Config) ([]conf.Daemon, error) {
	jobTrackers, err := c.JobTrackers()
	switch {
	case err != nil || len(jobTrackers) > 0:
		return jobTrackers, err
	case c.Dir() == "":
		return nil, errors.New("no cluster is configured; set HOWDAH_CONF_DIR to a directory that `howdah init` made")
	}
	return nil, fmt.Errorf("no JobTracker is configured in %s; set %s there, or make a cluster with `howdah init`",
		c.Dir(), conf.JobTrackerAddresses.Name)
}

// connect returns the way to the configured cluster's leader, as the user.
func connect(c *conf.Config) (*rpc.Leader, error) {
	jobTrackers, err := configuredJobTrackers(c)
	if err != nil {
		return nil, err
	}
	if c.Dir() == "" && !conf.KeysDir.IsSet(c) {
		return nil, errors.New("a cluster admits only those who hold its keys; set HOWDAH_CONF_DIR to the directory that `howdah init` made for it")
	}
	keys, err := rpc.LoadCredentials(conf.KeysDir.Get(c), rpc.UserHolder)
	if err != nil {
		return nil, err
	}
	return rpc.DialLeader(jobTrackers, keys), nil
}

// A member is a configured daemon of either kind.
type member struct {
	conf.Daemon
	role rpc.Role
}

// configuredMembers returns the JobTrackers, and then the TaskTrackers.
func configuredMembers(c *conf.Config) ([]member, error) {
	jobTrackers, err := configuredJobTrackers(c)
	if err != nil {
		return nil, err
	}
	taskTrackers, err := c.TaskTrackers()
	if err != nil {
		return nil, err
	}
	var members []member
	for _, d := range jobTrackers {
		members = append(members, member{d, rpc.RoleJobTracker})
	}
	for _, d := range taskTrackers {
		members = append(members, member{d, rpc.RoleTaskTracker})
	}
	return members, nil
}
