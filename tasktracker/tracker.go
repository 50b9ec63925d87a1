// Package tasktracker runs tasks. A Tracker pulls attempts from the leading
// JobTracker by heartbeat, runs each in a child process, and serves its maps'
// output to the trackers whose reducers need it.
//
// It keeps nothing across a restart: it comes back as a new, empty incarnation,
// and the JobTracker runs again whatever is still needed.
package tasktracker

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/disks"
	"howdah/tasktracker/proctree"
	"howdah/tasktracker/tasklog"
)

// gracePeriod is how long the tracker waits for what it has told to end. What is
// stuck on a disk, or in the kernel, is then left to end when it can.
const gracePeriod = 10 * time.Second

// A Tracker is a TaskTracker.
type Tracker struct {
	log       logrus.FieldLogger
	leader    rpc.Caller
	conf      *conf.Config
	self      string // the path of howdah's own binary
	disks     *disks.Set
	processes *proctree.Owner
	logs      *tasklog.Keeper
	expiry    time.Duration // how long the JobTracker takes to give up on a tracker
	users     userPolicy
	embedded  bool

	// An embedded tracker has none of these: it is alone, and opens no port.
	listener net.Listener
	keys     *rpc.Credentials
	keeper   *keeper
	dialPeer func(address string) rpc.Dialer
	script   *healthScript

	// sockets has a token for each connection that the reduces here have open.
	sockets chan struct{}
	// fetchers counts the connections that other trackers' reduces have open.
	fetchers atomic.Int64
	// inTouch says that a leader answered the latest heartbeat.
	inTouch atomic.Bool
	// trials has the names of the users who have one under way.
	trials sync.Map

	mu       sync.Mutex
	info     rpc.TrackerInfo
	lives    int // how many incarnations there have been
	sequence uint64
	term     uint64 // the newest leader's
	ailment  string // what the health script last found
	jobs     map[rpc.JobID]*job
	purging  map[*job]<-chan struct{}   // closed when its files are gone
	attempts map[rpc.AttemptID]*attempt // until their results are acknowledged
	idle     []*process                 // the longest idle first
	// busy counts the slots of each kind that are taken, and queue waits for them.
	busy  [2]int
	queue []*attempt
	// untold counts the attempts that have ended since the latest heartbeat.
	untold int
	ended  tallies
	// interrupt abandons the heartbeat in flight, so that the next goes out now.
	interrupt context.CancelFunc
}

// Slots returns how many tasks the tracker runs at once.
func (t *Tracker) Slots() rpc.Slots {
	return rpc.Slots{Map: t.info.MapSlots, Reduce: t.info.ReduceSlots}
}

// Run works until ctx ends, or until a JobTracker refuses the tracker. It then
// ends its children and clears its scratch space.
func (t *Tracker) Run(ctx context.Context) error {
	defer t.dropCaches()
	var services sync.WaitGroup
	defer awaitWithGrace(services.Wait)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// This outlasts ctx, to archive the logs of the attempts that the stop kills.
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	defer stopKeeping()
	t.logs.Log = t.log
	services.Go(func() { t.logs.Run(keeping, t.liveJobs) })
	services.Go(func() { t.disks.Watch(ctx, t.noteDisks) })
	if t.script != nil {
		services.Go(func() { t.watchHealth(ctx) })
	}
	if t.keeper != nil {
		if err := t.keeper.revive(ctx); err != nil {
			return err
		}
		services.Go(func() { t.keeper.run(ctx) })
	}
	if t.listener != nil {
		server := &rpc.Server{Rejected: func(from net.Addr, cause error) {
			t.log.WithError(cause).Warnf("turned away a connection from %s", from)
		}}
		server.HandleStream(rpc.ShuffleStream, t.serveShuffle)
		rpc.Handle(server, rpc.ServeTaskLog, t.serveLog)
		rpc.Handle(server, rpc.CheckTracker, t.answerTrial)
		services.Go(func() { server.Serve(ctx, t.share(), t.keys) })
		defer t.leave()
	}

	if slices.ContainsFunc(t.disks.All(), func(d *disks.Disk) bool { return d.State().Fault != nil }) {
		t.noteDisks()
	}
	for ctx.Err() == nil {
		err := t.live(ctx)
		t.dropEverything()
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) dropEverything() {
	t.mu.Lock()
	for id := range t.jobs {
		t.purge(id, false)
	}
	purges := slices.Collect(maps.Values(t.purging))
	clear(t.attempts)
	t.mu.Unlock()
	awaitWithGrace(func() {
		for _, done := range purges {
			<-done
		}
	})
}

func (t *Tracker) dropCaches() {
	awaitWithGrace(func() {
		var drops sync.WaitGroup
		defer drops.Wait()
		for _, d := range t.disks.All() {
			if !d.State().Failed() {
				drops.Go(func() { _ = d.DropCache() }) // what stays goes at the next start
			}
		}
	})
}

// awaitWithGrace runs work, and waits for it for the grace period at most.
func awaitWithGrace(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(gracePeriod):
	}
}

// leave spares the cluster from waiting for the tracker to expire.
func (t *Tracker) leave() {
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	heartbeat := t.report(cancel)
	heartbeat.Leaving = true
	if _, err := rpc.SendHeartbeat.Call(ctx, t.leader, heartbeat); err != nil {
		t.log.WithError(err).Info("no JobTracker heard this tracker leave")
	}
}
