package conf

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultTaskTrackerPort is the port of a worker whose line names none.
const DefaultTaskTrackerPort = "7160"

// A Daemon is one JobTracker or TaskTracker of a configured cluster.
type Daemon struct {
	Name    string // jobtracker-1, tasktracker-2, ...
	Address string // HOST:PORT
}

// Host returns the host part of the daemon's address.
func (d Daemon) Host() string {
	host, _, _ := net.SplitHostPort(d.Address) // checked when it was read
	return host
}

// JobTrackers returns the configured JobTrackers.
// There are none if jobs are to run on an embedded cluster.
func (c *Config) JobTrackers() ([]Daemon, error) {
	addresses := JobTrackerAddresses.Get(c)
	switch framework := Framework.Get(c); {
	case framework == "local":
		return nil, nil
	case framework == "yarn" && !JobTrackerAddresses.IsSet(c):
		return nil, fmt.Errorf("%s is yarn, and howdah cannot submit to YARN; set %s to howdah's JobTrackers, or to local",
			Framework.Name, JobTrackerAddresses.Name)
	}
	return numbered("jobtracker", addresses), nil
}

// TaskTrackers returns the TaskTrackers in the workers file, which has a HOST
// or a HOST:PORT on each line, and comments after #.
func (c *Config) TaskTrackers() ([]Daemon, error) {
	if c.dir == "" {
		return nil, errors.New("no configuration directory; set HOWDAH_CONF_DIR to one that `howdah init` made")
	}
	path := filepath.Join(c.dir, "workers")
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the list of TaskTrackers: %w", err)
	}
	var addresses []string
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		address, err := ParseAddress(line, DefaultTaskTrackerPort)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
		if slices.Contains(addresses, address) {
			return nil, fmt.Errorf("%s, line %d: %s is listed twice; give each TaskTracker of a host its own port", path, i+1, address)
		}
		addresses = append(addresses, address)
	}
	return numbered("tasktracker", addresses), nil
}

func numbered(kind string, addresses []string) []Daemon {
	var daemons []Daemon
	for i, address := range addresses {
		daemons = append(daemons, Daemon{Name: fmt.Sprintf("%s-%d", kind, i+1), Address: address})
	}
	return daemons
}
