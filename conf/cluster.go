package conf

import (
	"errors"
	"fmt"
	"math"
	"net"
	"path/filepath"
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
	switch framework := Framework.Get(c); {
	case framework == "local":
		return nil, nil
	case framework == "yarn" && !JobTrackerAddresses.IsSet(c):
		return nil, fmt.Errorf("%s is yarn, and howdah cannot submit to YARN; set %s to howdah's JobTrackers, or to local",
			Framework.Name, JobTrackerAddresses.Name)
	}
	return JobTrackerAddresses.Get(c), nil
}

// TaskTrackers returns the TaskTrackers in the workers file, which has a HOST
// or a HOST:PORT on each line, perhaps after a NAME=, and comments after #.
func (c *Config) TaskTrackers() ([]Daemon, error) {
	if c.dir == "" {
		return nil, errors.New("no configuration directory; set HOWDAH_CONF_DIR to one that `howdah init` made")
	}
	path := filepath.Join(c.dir, "workers")
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the list of TaskTrackers: %w", err)
	}
	workers := roll{kind: "tasktracker", defaultPort: DefaultTaskTrackerPort}
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := workers.add(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
	}
	return workers.daemons, nil
}

// A roll names the daemons of a list. Each has the number after that of the one
// before it, unless it is given a name; so one can go without renaming the rest.
type roll struct {
	kind, defaultPort string

	daemons []Daemon
	number  int
	taken   map[string]bool // names and addresses
}

func (r *roll) add(entry string) error {
	r.number++
	if name, rest, named := strings.Cut(entry, "="); named {
		digits, isKind := strings.CutPrefix(strings.TrimSpace(name), r.kind+"-")
		number, err := integer(1, math.MaxInt32)(digits)
		if !isKind || err != nil {
			return fmt.Errorf("%+q is not a name like %s-1", name, r.kind)
		}
		r.number, entry = number, rest
	}
	address, err := ParseAddress(strings.TrimSpace(entry), r.defaultPort)
	name := fmt.Sprintf("%s-%d", r.kind, r.number)
	switch {
	case err != nil && r.defaultPort == "":
		return fmt.Errorf("%+q is not a HOST:PORT", strings.TrimSpace(entry))
	case err != nil:
		return err
	case r.taken[address]:
		return fmt.Errorf("%s is listed twice; give the daemons of a host distinct ports", address)
	case r.taken[name]:
		return fmt.Errorf("two daemons would be called %s; put another NAME= before %s", name, address)
	case r.taken == nil:
		r.taken = map[string]bool{}
	}
	r.taken[name], r.taken[address] = true, true
	r.daemons = append(r.daemons, Daemon{Name: name, Address: address})
	return nil
}

func jobTrackerList(text string) ([]Daemon, error) {
	if strings.TrimSpace(text) == "local" {
		return nil, nil
	}
	jobTrackers := roll{kind: "jobtracker"}
	for entry := range strings.SplitSeq(text, ",") {
		if err := jobTrackers.add(entry); err != nil {
			return nil, fmt.Errorf(`want "local", or HOST:PORT addresses with commas between: %w`, err)
		}
	}
	return jobTrackers.daemons, nil
}
