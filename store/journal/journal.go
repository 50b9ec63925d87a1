// Package journal keeps a log that Raft replicates among the JobTrackers, and
// feeds it to a state machine on each.
//
// It knows nothing of what the entries say. What it adds to hashicorp/raft is a
// checked directory of bbolt and snapshot files, a transport on the daemon's one
// port, and the [Term]: a right to append that ends with the leadership.
package journal

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/raft"
	"github.com/sirupsen/logrus"

	"howdah/conf"
)

// Options are the settings of one member.
type Options struct {
	// Self is one of the Members.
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
	network *Network // nil in memory
	// running ends when the journal is closed, or when its Machine fails.
	running context.Context
	stop    context.CancelCauseFunc
}

var errClosed = errors.New("the journal is closed")

// Start joins the Raft group. The Journal closes the network, but not the store.
func Start(o Options, store *Store, network *Network, machine Machine) (*Journal, error) {
	j := &Journal{options: o, network: network}
	if err := j.start(store, network.transport, machine); err != nil {
		network.Close()
		return nil, err
	}
	network.raft.Store(j.raft)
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
	config := raftConfig(j.options)
	// A new member would sit out a timeout or two before it stands for election,
	// but Raft looks again at once when its timeout is lowered. Standing early
	// disturbs no leader, since the others then refuse the pre-vote.
	timeout := config.HeartbeatTimeout
	config.HeartbeatTimeout, config.ElectionTimeout = timeout+time.Millisecond, timeout+time.Millisecond
	j.raft, err = raft.NewRaft(config, &fsm{machine, j.running, j.stop}, store.logs, store.stable, store.snapshots, transport)
	if err != nil {
		j.stop(err)
		return context.Cause(j.running) // a Machine that failed to restore knows better why
	}
	lowered := j.raft.ReloadableConfig()
	lowered.HeartbeatTimeout, lowered.ElectionTimeout = timeout, timeout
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
func (j *Journal) Leads() bool {
	return len(j.options.Members) == 1 || j.raft.State() == raft.Leader
}

// Leader returns the address of the member that is thought to lead, or "".
func (j *Journal) Leader() string {
	address, _ := j.raft.LeaderWithID()
	return string(address)
}

// Reachable reports whether another member answers this one, which must lead.
func (j *Journal) Reachable(name string) bool {
	return j.network != nil && j.network.reachable(raft.ServerID(name))
}

// HandOver passes the leadership, if this member has it, to another that
// answers. That spares the cluster an election timeout.
func (j *Journal) HandOver() error {
	for _, member := range j.options.Members {
		if j.Leads() && j.Reachable(member.Name) {
			ctx, cancel := context.WithTimeout(j.running, 2*j.options.ElectionTimeout)
			defer cancel()
			return await(ctx, func() raft.Future {
				return j.raft.LeadershipTransferToServer(raft.ServerID(member.Name), raft.ServerAddress(member.Address))
			})
		}
	}
	return nil
}

// Close stops the member. The Machine is not called once Close has returned.
func (j *Journal) Close() error {
	j.stop(errClosed)
	stopped := j.raft.Shutdown()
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
