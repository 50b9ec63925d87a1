package tasktracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/sirupsen/logrus"
	"golang.org/x/net/netutil"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/topology"
	"howdah/tasktracker/disks"
	"howdah/tasktracker/proctree"
	"howdah/tasktracker/tasklog"
)

// Open takes the port and the scratch space of the TaskTracker called name.
func Open(c *conf.Config, name string, log logrus.FieldLogger) (*Tracker, error) {
	jobTrackers, err := c.JobTrackers()
	if err != nil {
		return nil, err
	}
	if len(jobTrackers) == 0 {
		return nil, fmt.Errorf("no JobTracker is configured; set %s, or make a cluster with `howdah init`", conf.JobTrackerAddresses.Name)
	}
	self, onHost, err := findSelf(c, name)
	if err != nil {
		return nil, err
	}
	keys, err := rpc.LoadDaemonCredentials(conf.KeysDir.Get(c), rpc.Holder{Role: rpc.RoleTaskTracker, Name: name})
	if err != nil {
		return nil, err
	}
	users, err := newUserPolicy(c)
	if err != nil {
		return nil, err
	}
	script, err := findHealthScript(c)
	if err != nil {
		return nil, err
	}
	rack, err := findRack(c, self.Host())
	if err != nil {
		return nil, err
	}
	// The port is taken first: it proves that the scratch space, and the processes
	// that were started under this name, have no other owner.
	listener, err := rpc.Listen(self.Address)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, dir := range conf.LocalDir.Get(c) {
		dirs = append(dirs, filepath.Join(dir, name))
	}
	processes := claimProcesses(c, self, log)
	t, err := newTracker(c, self, onHost, dirs, conf.TaskLogDir.Get(c))
	if err == nil {
		t.logs.Archive, err = openArchive(c, name)
	}
	if err != nil {
		listener.Close()
		return nil, err
	}
	leader := rpc.DialLeader(jobTrackers, keys)
	t.log, t.leader, t.keys, t.processes = log, leader, keys, processes
	t.users, t.info.Users, t.info.Location.Rack = users, users.Admission, rack
	if users.switches {
		t.prepareToSwitch()
	}
	t.listener = netutil.LimitListener(listener, 2*cap(t.sockets))
	t.keeper = &keeper{Tracker: t, jobTrackers: leader.JobTrackers, heard: make(chan int64, 1)}
	t.dialPeer = func(address string) rpc.Dialer { return keys.Dialer(address, rpc.RoleTaskTracker) }
	if t.script = script; script != nil {
		t.ailment = "the health script has yet to finish its first run"
	}
	return t, nil
}

// claimProcesses ends the orphans of the daemon's earlier lives.
func claimProcesses(c *conf.Config, self conf.Daemon, log logrus.FieldLogger) *proctree.Owner {
	// However it is spelt. The configuration was just read, so the path is sound.
	confDir, _ := filepath.Abs(c.Dir())
	confDir, _ = filepath.EvalSymlinks(confDir)
	processes := proctree.NewOwner(fmt.Sprintln(confDir, self.Name, self.Address))
	if err := proctree.CheckSupport(); err != nil {
		log.WithError(err).Warn("cannot follow tasks' processes beyond their groups, nor watch their memory")
	}
	if orphans := processes.EndOrphans(); orphans > 0 {
		log.Warnf("ended %d processes that this tracker's last life left behind", orphans)
	}
	switch err := processes.UseCgroup(); {
	case err == nil:
		log.Info("tasks' memory is limited by cgroups")
	case errors.Is(err, proctree.ErrNotDelegated):
		log.Info("tasks' memory is limited by watching, as no cgroup is delegated")
	default:
		log.WithError(err).Warn("tasks' memory is limited by watching, as the delegated cgroup cannot be used")
	}
	return processes
}

// findSelf returns a tracker's line in the workers file, and how many share its host.
func findSelf(c *conf.Config, name string) (self conf.Daemon, onHost int, err error) {
	workers, err := c.TaskTrackers()
	if err != nil {
		return self, 0, err
	}
	i := slices.IndexFunc(workers, func(d conf.Daemon) bool { return d.Name == name })
	if i < 0 {
		return self, 0, fmt.Errorf("there is no %s: the workers file in %s lists %d TaskTrackers", name, c.Dir(), len(workers))
	}
	for _, worker := range workers {
		if worker.Host() == workers[i].Host() {
			onHost++
		}
	}
	return workers[i], onHost, nil
}

func findRack(c *conf.Config, host string) (string, error) {
	if rack := conf.Rack.Get(c); rack != "" {
		return topology.RackName(rack), nil
	}
	racks, err := topology.Racks(context.Background(), c, []string{host})
	if err != nil {
		return "", fmt.Errorf("%w, or set %s", err, conf.Rack.Name)
	}
	return append(racks, topology.DefaultRack)[0], nil
}

// OpenEmbedded returns the one tracker of an embedded cluster, which has a new
// directory on each disk.
func OpenEmbedded(c *conf.Config, scratchDirs []string, leader rpc.Caller, log logrus.FieldLogger) (*Tracker, error) {
	logDir := filepath.Join(scratchDirs[0], "userlogs")
	if conf.TaskLogDir.IsSet(c) {
		// Runs that start in the same minute give their jobs the same ids.
		logDir = filepath.Join(conf.TaskLogDir.Get(c), filepath.Base(scratchDirs[0]))
	}
	t, err := newTracker(c, conf.Daemon{Address: "localhost:0"}, 1, scratchDirs, logDir)
	if err != nil {
		return nil, err
	}
	t.log, t.leader, t.processes, t.embedded = log, leader, embeddedProcesses(scratchDirs[0]), true
	return t, nil
}

// EndEmbeddedOrphans kills what the tasks of a dead embedded cluster left running.
func EndEmbeddedOrphans(scratchDir string) { embeddedProcesses(scratchDir).EndOrphans() }

func embeddedProcesses(scratchDir string) *proctree.Owner { return proctree.NewOwner(scratchDir) }

func newTracker(c *conf.Config, self conf.Daemon, onHost int, localDirs []string, logDir string) (*Tracker, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	scratch, err := disks.Open(c, localDirs)
	if err != nil {
		return nil, err
	}
	logs, err := tasklog.Open(c, logDir)
	if err != nil {
		return nil, err
	}
	var descriptors syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &descriptors); err != nil {
		return nil, err
	}

	memory, err := hostMemory()
	if err != nil {
		return nil, err
	}
	cores := max(runtime.GOMAXPROCS(0)/onHost, 1)
	return &Tracker{
		conf: c, self: executable, disks: scratch, expiry: conf.TrackerExpiry.Get(c),
		logs: logs,
		// Twice as many may come in, and each has a file: three quarters of the descriptors in all.
		sockets: make(chan struct{}, min(max(descriptors.Cur/8, 2), 1<<16)),
		info: rpc.TrackerInfo{
			Address:     self.Address,
			Location:    rpc.Location{Host: self.Host(), Rack: topology.DefaultRack},
			MapSlots:    cmp.Or(conf.MapSlots.Get(c), cores),
			ReduceSlots: cmp.Or(conf.ReduceSlots.Get(c), cores),
			MemoryMB:    cmp.Or(conf.TrackerMemory.Get(c), int(memory>>20)/onHost),
			Platform:    rpc.OwnPlatform,
		},
		jobs: map[rpc.JobID]*job{}, purging: map[*job]<-chan struct{}{}, attempts: map[rpc.AttemptID]*attempt{},
		interrupt: func() {},
	}, nil
}
