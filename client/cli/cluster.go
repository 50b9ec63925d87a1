package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"sync"

	"howdah/client"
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

// An account is the user's way into a configured cluster. Calls go to its leader.
type account struct {
	*rpc.Leader
	keys        *rpc.Credentials
	fingerprint string
}

var _ client.Account = (*account)(nil)

func (a *account) Fingerprint() string { return a.fingerprint }

// announce keeps a command that connects twice to one warning.
var announce sync.Once

func connect(c *conf.Config) (*account, error) {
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
	announce.Do(func() {
		for _, notice := range keys.Notices() {
			fmt.Fprintln(os.Stderr, "howdah: warning:", notice)
		}
	})
	// Two clusters may have the same addresses, on loopback, or copies of the same keys.
	identity, err := os.ReadFile(rpc.KeyFile(conf.KeysDir.Get(c), rpc.UserHolder))
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(fmt.Append(identity, conf.JobTrackerAddresses.Get(c), conf.UserName()))
	return &account{rpc.DialLeader(jobTrackers, keys), keys, hex.EncodeToString(hash[:8])}, nil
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
