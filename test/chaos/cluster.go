//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/test/rig"
)

const (
	jobTrackers = 3
	port        = ":7150"
)

// A cluster has a host for each daemon, and one for its users.
type cluster struct {
	confDir                   string
	jobTrackers, taskTrackers []*daemon
	users                     host
	// leader is reached from the router, which no partition cuts off.
	leader *rpc.Leader
}

// newCluster makes the hosts and the keys. Settings alternate with their values.
func newCluster(taskTrackers int, settings ...string) *cluster {
	c := &cluster{confDir: inWorkDir("conf"), users: newHost("users")}
	startHowdah("", "", "init", "init", c.confDir, "--jobtrackers", fmt.Sprint(jobTrackers), "--tasktrackers", fmt.Sprint(taskTrackers)).mustSucceed()
	var members, workers string
	c.jobTrackers, members = newDaemons("jobtracker", jobTrackers, ",")
	c.taskTrackers, workers = newDaemons("tasktracker", taskTrackers, "\n")
	must(os.WriteFile(filepath.Join(c.confDir, "workers"), []byte(workers), 0o644))
	site := rig.SiteFile(append(settings, conf.JobTrackerAddresses.Name, members, conf.RootAllowed.Name, "true")...)
	must(os.WriteFile(filepath.Join(c.confDir, "mapred-site.xml"), []byte(site), 0o644))

	loaded := get(conf.Load(conf.Sources{Dir: c.confDir}))
	c.leader = rpc.DialLeader(get(loaded.JobTrackers()), get(rpc.LoadCredentials(conf.KeysDir.Get(loaded), rpc.UserHolder)))
	return c
}

func newDaemons(role string, count int, separator string) (daemons []*daemon, list string) {
	var addresses []string
	for i := range count {
		name := fmt.Sprintf("%s-%d", role, i+1)
		daemons = append(daemons, &daemon{name: name, host: newHost(name)})
		addresses = append(addresses, daemons[i].host.IP+port)
	}
	return daemons, strings.Join(addresses, separator)
}

// startCluster is for a run in which no daemon has an excuse to end.
func startCluster(taskTrackers int, settings ...string) *cluster {
	c := newCluster(taskTrackers, settings...)
	c.start(func(string, time.Time) bool { return false })
	return c
}

func (c *cluster) start(excused func(lastWords string, since time.Time) bool) {
	for _, d := range c.daemons() {
		go d.supervise(c.confDir, excused)
	}
	c.awaitHealth()
}

// shutDown returns when no daemon can write any more.
func (c *cluster) shutDown() {
	for _, d := range c.daemons() {
		d.kill()
		d.process().succeeded()
	}
}

func (c *cluster) daemons() []*daemon { return slices.Concat(c.jobTrackers, c.taskTrackers) }

func (c *cluster) daemon(name string) *daemon {
	daemons := c.daemons()
	return daemons[slices.IndexFunc(daemons, func(d *daemon) bool { return d.name == name })]
}

func (c *cluster) followersOf(leader *daemon) []*daemon {
	return slices.DeleteFunc(slices.Clone(c.jobTrackers), func(d *daemon) bool { return d == leader })
}

// ask calls the leader until there is one.
func ask[Request, Reply any](c *cluster, method rpc.Method[Request, Reply], request Request) (reply Reply) {
	eventually(func() (err error) {
		if reply, err = method.Call(context.Background(), c.leader, request); rpc.CodeOf(err) != rpc.Unavailable {
			must(err)
		}
		return err
	})
	return reply
}

func (c *cluster) status() rpc.ClusterStatus { return ask(c, rpc.GetCluster, rpc.Empty{}) }

// awaitHealth returns the leader once it is in touch with every other daemon.
func (c *cluster) awaitHealth() (leader *daemon) {
	eventually(func() error {
		status := c.status()
		leader = c.daemon(status.Leader)
		if len(status.TaskTrackers) < len(c.taskTrackers) || slices.ContainsFunc(c.daemons(), func(d *daemon) bool { return !d.running() }) ||
			slices.ContainsFunc(status.TaskTrackers, func(t rpc.TaskTrackerStatus) bool { return !t.Heard }) ||
			slices.ContainsFunc(status.JobTrackers, func(j rpc.JobTrackerStatus) bool { return !j.Ready() }) {
			return fmt.Errorf("the cluster is not whole: %+v", status)
		}
		return nil
	})
	return leader
}

// howdah starts a user's command.
func (c *cluster) howdah(log string, args ...string) *process {
	return startHowdah(c.users.Namespace, c.confDir, log, args...)
}

// submit starts one of the jobs program's. Settings are KEY=VALUE.
func (c *cluster) submit(log string, settings []string, args ...string) *process {
	words := []string{"jar", inWorkDir("bin", "jobs"), "-D", conf.PackSmallFiles.Name + "=false"}
	for _, setting := range settings {
		words = append(words, "-D", setting)
	}
	return c.howdah(log, append(words, args...)...)
}

// finish waits for a client whose job must succeed, and returns the job's report.
func (c *cluster) finish(client *process) rpc.JobReport {
	client.mustSucceed()
	id, _ := client.job()
	return ask(c, rpc.GetJob, rpc.JobQuery{ID: id})
}

// logged returns the lines of the JobTrackers' logs that have some text.
func (c *cluster) logged(text string) (lines []string) {
	for _, d := range c.jobTrackers {
		for line := range strings.Lines(d.process().said()) {
			if strings.Contains(line, text) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// tally sums a counter of the JobTracker's, such as "Launched", over maps and reduces.
func tally(report rpc.JobReport, adjective string) int {
	return int(report.Counters.Get(rpc.JobGroup, adjective+" map tasks") + report.Counters.Get(rpc.JobGroup, adjective+" reduce tasks"))
}
