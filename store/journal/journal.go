// Package journal keeps a log that Raft replicates among the JobTrackers, and
// feeds it to a state machine on each.
//
// It knows nothing of what the entries say. What it adds to hashicorp/raft is a
// checked directory of bbolt and snapshot files, a transport on the daemon's one
// port, safe changes of the members, backups, and the [Term]: a right to append
// that ends with the leadership.
package journal

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

// Options are the settings of one member.
type Options struct {
	// Self is one of the Members. They are the configured ones, which found the
	// group. From then on the log says who belongs to it.
	Self    conf.Daemon
	Members []conf.Daemon

	ElectionTimeout time.Duration
	// SnapshotEntries is how many entries come between snapshots.
	SnapshotEntries int
	Log             logrus.FieldLogger
}

// A Journal is one member's part in the replicated log.
type Journal struct {
	options Options
	raft    *raft.Raft
	store   *Store
	network *Network // nil in memory
	// running ends when the journal is closed, or when its Machine fails.
	running context.Context
	stop    context.CancelCauseFunc
	closing sync.Mutex

	// life and founders are as in rpc.Memory.
	life     uint64
	founders atomic.Pointer[[]uint64]
	// obstacle is what keeps a member with no state out of the group.
	obstacle atomic.Pointer[string]
	entering sync.WaitGroup
	// changing is held from the check of a change of members until it is committed.
	changing sync.Mutex
}

// never is the timeout of a member that must not stand for election.
const never = 365 * 24 * time.Hour

var errClosed = errors.New("the journal is closed")

// Start joins the Raft group. The Journal closes the network, but not the store.
func Start(o Options, store *Store, network *Network, machine Machine) (*Journal, error) {
	j := &Journal{options: o, network: network, life: rand.Uint64()}
	network.journal = j
	if err := j.start(store, network.transport, machine); err != nil {
		network.Close()
		return nil, err
	}
	return j, nil
}

// StartInMemory starts a group of one that has no file and no port.
func StartInMemory(o Options, machine Machine) (*Journal, error) {
	memory := raft.NewInmemStore()
	store := &Store{logs: memory, stable: memory, snapshots: raft.NewDiscardSnapshotStore()}
	if err := store.bootstrap(o); err != nil {
		return nil, err
	}
	_, transport := raft.NewInmemTransport(raft.ServerAddress(o.Self.Address))
	j := &Journal{options: o}
	if err := j.start(store, transport, machine); err != nil {
		return nil, err
	}
	return j, nil
}

func (j *Journal) start(store *Store, transport raft.Transport, machine Machine) (err error) {
	j.running, j.stop = context.WithCancelCause(context.Background())
	j.store = store
	config := raftConfig(j.options)
	config.HeartbeatTimeout, config.ElectionTimeout = never, never
	j.raft, err = raft.NewRaft(config, &fsm{machine, j.running, j.stop}, store.logs, store.stable, store.snapshots, transport)
	if err != nil {
		j.stop(err)
		return context.Cause(j.running) // a Machine that failed to restore knows better why
	}
	if store.blank.Load() || j.raft.LastIndex() < store.enrolment.Index {
		j.entering.Go(j.enter)
		return nil
	}
	return j.stand()
}

// stand lets the member stand for election, which Raft looks into at once. Standing
// early disturbs no leader, since the others then refuse the pre-vote.
func (j *Journal) stand() error {
	lowered := j.raft.ReloadableConfig()
	lowered.HeartbeatTimeout, lowered.ElectionTimeout = j.options.ElectionTimeout, j.options.ElectionTimeout
	return j.raft.ReloadConfig(lowered)
}

func raftConfig(o Options) *raft.Config {
	timeout := o.ElectionTimeout
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(o.Self.Name)
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = timeout, timeout, timeout
	config.SnapshotInterval = timeout // how often the entries are counted
	config.SnapshotThreshold = uint64(o.SnapshotEntries)
	config.TrailingLogs = uint64(o.SnapshotEntries)
	config.Logger = newRaftLogger(o.Log)
	return config
}

// Leads reports whether Raft has made this member the leader, or is sure to.
// Its Term may not have begun yet.
func (j *Journal) Leads() bool { return j.raft.State() == raft.Leader || j.Alone() }

// Leader returns the address of the member that is thought to lead, or "".
func (j *Journal) Leader() string {
	address, _ := j.raft.LeaderWithID()
	return string(address)
}

// Redirect returns the answer to a call that only the leader can take.
func (j *Journal) Redirect() error {
	refusal := &rpc.Error{Code: rpc.NotLeader, Message: j.options.Self.Name + " is a follower", Leader: j.Leader()}
	if _, listed := find(j.group(), j.options.Self.Name); listed {
		return refusal
	}
	if obstacle := j.obstacle.Load(); obstacle != nil && j.store.blank.Load() {
		refusal.Message = j.options.Self.Name + " has no state, and " + *obstacle
	} else {
		refusal.Message = j.options.Self.Name + " is not a member"
	}
	// One that was removed hears of no leader, but knows some who do.
	if others := j.Addresses(); refusal.Leader == "" && len(others) > 0 {
		refusal.Leader = others[rand.N(len(others))]
	}
	return refusal
}

// Close stops the member. The Machine is not called once Close has returned.
func (j *Journal) Close() error {
	j.closing.Lock() // Raft has only its first Shutdown wait
	defer j.closing.Unlock()
	j.stop(errClosed)
	stopped := j.raft.Shutdown()
	defer j.entering.Wait()
	if j.network != nil {
		j.network.Close() // or Raft would wait out its calls to a stalled member
	}
	return stopped.Error()
}

// await starts a Raft operation and waits for it, or for ctx. A future may never
// resolve once Raft has shut down, which strands only the goroutine made here.
func await(ctx context.Context, start func() raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- start().Error() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
