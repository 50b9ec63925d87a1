// Package jobtracker is the daemon that runs jobs on TaskTrackers. Several of
// them agree through Raft, and the one that leads answers every call.
//
// This package only joins the parts:
//
//	state      the replicated state machine of jobs, tasks, attempts and trackers
//	scheduler  which waiting task gets a free slot
//	dispatch   the leader's decisions, which are as deterministic as the state
//	leader     calls in and log entries out, for the length of one term
//	access     who may do what, and the record of what they did
//	web        the pages, and the same data as JSON
package jobtracker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/jobtracker/access"
	"howdah/jobtracker/dispatch"
	"howdah/jobtracker/leader"
	"howdah/rpc"
	"howdah/rpc/httpport"
	"howdah/store/journal"
	"howdah/store/journal/history"
)

const historyFile = "history.db"

// A JobTracker is one member of a cluster's Raft group. Once it is open it holds
// files and perhaps a port, which only Run releases.
type JobTracker struct {
	members []conf.Daemon // as configured; the journal knows the present ones
	options leader.Options
	log     logrus.FieldLogger

	server   *rpc.Server
	listener net.Listener // nil if it is embedded
	keys     *rpc.Credentials
	site     *httpport.Site
	appends  prometheus.Histogram
	audit    *access.Audit
	// revokedFile has a copy of the revocations.
	revokedFile string

	journal *journal.Journal
	replica *replica
	office  *office
	sharing sharing
	relay   logRelay
	policy  *access.Policy
	// resources are closed in the reverse of this order.
	resources []io.Closer
}

// Open readies the JobTracker of that name in a configured cluster.
func Open(c *conf.Config, name string, log logrus.FieldLogger) (*JobTracker, error) {
	self, members, err := findSelf(c, name)
	if err != nil {
		return nil, err
	}
	jt, options := newJobTracker(c, self, members, log)
	if _, err := c.HostLists(); err != nil {
		return nil, err
	}
	jt.options.TrackerExpiry = conf.TrackerExpiry.Get(c)
	jt.options.MaxStrikes, jt.options.StrikeWindow = conf.MaxStrikes.Get(c), conf.StrikeWindow.Get(c)
	jt.sharing.dir = c.Dir()
	if jt.sharing.rules, err = c.LoadSharing(); err != nil {
		return nil, err
	}
	jt.policy.Set(jt.sharing.rules.Access)
	if err := jt.open(c, options); err != nil {
		_ = jt.close() // the first error is the one to tell
		return nil, err
	}
	return jt, nil
}

func findSelf(c *conf.Config, name string) (self conf.Daemon, members []conf.Daemon, err error) {
	if members, err = c.JobTrackers(); err != nil {
		return self, nil, err
	}
	i := slices.IndexFunc(members, func(d conf.Daemon) bool { return d.Name == name })
	if i < 0 {
		return self, nil, fmt.Errorf("there is no %s: %s lists %d JobTrackers", name, conf.JobTrackerAddresses.Name, len(members))
	}
	return members[i], members, nil
}

func (jt *JobTracker) open(c *conf.Config, options journal.Options) (err error) {
	// The port comes first, so that a second copy stops before it touches a file.
	if jt.listener, err = rpc.Listen(options.Self.Address); err != nil {
		return err
	}
	if err := jt.openKeys(c); err != nil {
		return err
	}
	dir := filepath.Join(conf.StateDir.Get(c), options.Self.Name)
	if err := checkNoRecoveryCut(dir); err != nil {
		return err
	}
	store, err := journal.OpenStore(dir, options)
	if err != nil {
		return err
	}
	jt.resources = append(jt.resources, store)
	if err := jt.openReplica(history.Open, dir); err != nil {
		return err
	}
	if err := jt.openSite(c, options.Self); err != nil {
		return err
	}
	jt.journal, err = journal.Start(options, store, journal.NewNetwork(options, jt.server, jt.keys), jt.replica)
	jt.bindOperations(jt.server)
	return err
}

// OpenEmbedded readies a JobTracker that has no peer, no port and nothing to
// keep. It is reached through its Server's InMemory. Its trackers never expire:
// they share its process, so they are silent only when that is suspended.
func OpenEmbedded(c *conf.Config, scratchDir string, log logrus.FieldLogger) (*JobTracker, error) {
	self := conf.Daemon{Name: "jobtracker-1", Address: "local"}
	jt, options := newJobTracker(c, self, []conf.Daemon{self}, log)
	jt.options.Embedded, jt.sharing.rules = true, conf.DefaultSharing()
	key := make([]byte, rpc.SealingKeySize)
	rand.Read(key)
	sealer, err := rpc.NewSealer(key)
	if jt.options.Sealer = sealer; err == nil {
		err = jt.openReplica(history.OpenScratch, scratchDir)
	}
	if err == nil {
		jt.journal, err = journal.StartInMemory(options, jt.replica)
	}
	if err != nil {
		return nil, errors.Join(err, jt.close())
	}
	return jt, nil
}

func newJobTracker(c *conf.Config, self conf.Daemon, members []conf.Daemon, log logrus.FieldLogger) (*JobTracker, journal.Options) {
	jt := &JobTracker{
		members: members, log: log, office: newOffice(), policy: access.NewPolicy(), appends: newAppendTimes(),
		options: leader.Options{Name: self.Name, Options: dispatch.Options{RetainedJobs: conf.RetainedJobs.Get(c), Log: log}},
	}
	jt.server = jt.newServer()
	return jt, journal.Options{
		Self: self, Members: members, Log: log,
		ElectionTimeout: conf.ElectionTimeout.Get(c), SnapshotEntries: conf.SnapshotEntries.Get(c),
	}
}

func (jt *JobTracker) openReplica(open func(path string) (*history.History, error), dir string) error {
	retired, err := open(filepath.Join(dir, historyFile))
	if err != nil {
		return err
	}
	jt.resources = append(jt.resources, retired)
	jt.replica = newReplica(retired, jt.learn)
	return nil
}

// Server returns the server that answers the JobTracker's calls.
func (jt *JobTracker) Server() *rpc.Server { return jt.server }

// Run serves until ctx ends, hands the leadership over, and releases everything.
// It returns sooner, with an error, if this replica can no longer follow the log.
func (jt *JobTracker) Run(ctx context.Context) error {
	// The port outlasts ctx, as the handover needs it.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	var server sync.WaitGroup
	if jt.listener != nil {
		jt.log.Infof("%s is listening on %s", jt.options.Name, jt.listener.Addr())
		jt.log.Infof("its web pages are at %s/; `howdah web %s` logs you in", jt.site.Self.Pages(), jt.options.Name)
		jt.logSharing()
		server.Go(func() { jt.server.Serve(serving, jt.site.Share(jt.listener), jt.keys) })
		server.Go(func() { jt.followSharing(serving) })
	}
	err := jt.journal.Lead(ctx, jt.lead)
	jt.office.close()
	if err := jt.journal.HandOver(); err != nil {
		jt.log.WithError(err).Warn("cannot hand the leadership over; the others will hold an election")
	}
	err = errors.Join(err, jt.journal.Close())
	stopServing()
	server.Wait()
	return errors.Join(err, jt.close())
}

// lead serves one term.
func (jt *JobTracker) lead(ctx context.Context, term *journal.Term) {
	options := jt.options
	jt.sharing.mu.Lock()
	options.Sharing = jt.sharing.rules
	l := leader.New(options, timedTerm{term, jt.appends}, jt.replica.clone(), jt.replica.history)
	jt.adoptHosts(l)
	jt.office.set(l)
	jt.sharing.mu.Unlock()
	jt.log.Infof("%s leads, in term %d", jt.options.Name, term.Number())
	err := l.Run(ctx)
	jt.office.set(nil)
	if ctx.Err() == nil {
		jt.log.WithError(err).Warn("cannot append to the Raft log")
	}
	jt.log.Infof("%s no longer leads", jt.options.Name)
}

func (jt *JobTracker) close() (err error) {
	if jt.listener != nil {
		jt.listener.Close() // Serve may have done so
	}
	for _, resource := range slices.Backward(jt.resources) {
		err = errors.Join(err, resource.Close())
	}
	return err
}
