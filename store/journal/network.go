package journal

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"
	"github.com/sirupsen/logrus"

	"howdah/rpc"
)

const (
	pooledConnections = 3
	transportTimeout  = 5 * time.Second
	retryPause        = 50 * time.Millisecond
)

// A Network carries Raft between members, as an rpc.RaftStream on their ports.
type Network struct {
	transport *transport
	journal   *Journal // set before Raft starts
	keys      *rpc.Credentials
	log       logrus.FieldLogger

	open  context.Context
	close context.CancelFunc

	// patience is how long a member may be silent and still count as reachable.
	patience time.Duration
	mu       sync.Mutex
	contacts map[raft.ServerID]contact
}

// A contact is what a leader has heard from a member. It is zero if the latest
// call failed.
type contact struct {
	answered time.Time
	// level is when the member's log last reached its goal, which then moves on to
	// all that is committed.
	level time.Time
	goal  uint64
}

// NewNetwork returns the Network of the member that server is to serve.
func NewNetwork(o Options, server *rpc.Server, keys *rpc.Credentials) *Network {
	n := &Network{log: o.Log, keys: keys, patience: 2 * o.ElectionTimeout, contacts: map[raft.ServerID]contact{}}
	n.open, n.close = context.WithCancel(context.Background())
	streams := &streams{network: n, address: memberAddress(o.Self.Address), accepted: make(chan net.Conn)}
	server.HandleStream(rpc.RaftStream, streams.handle)
	n.transport = &transport{network: n, NetworkTransport: raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: streams, MaxPool: pooledConnections, Timeout: transportTimeout, Logger: newRaftLogger(o.Log),
		MsgpackUseNewTimeFormat: true,
	})}
	return n
}

// Close ends every connection, in use or not.
func (n *Network) Close() {
	n.transport.Close()
	n.close()
}

// standing reports whether a member answers this one, and whether it keeps up.
func (n *Network) standing(id raft.ServerID) (reachable, level bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Since(n.contacts[id].answered) < n.patience, time.Since(n.contacts[id].level) < n.patience
}

func (n *Network) forget(id raft.ServerID) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.contacts, id)
}

// record notes how a call to a member went, and logs only a change.
func (n *Network) record(id raft.ServerID, lastLog uint64, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	c, known := n.contacts[id]
	down := known && c.answered.IsZero()
	if err != nil {
		n.contacts[id] = contact{}
		if !down && n.open.Err() == nil {
			n.log.WithError(err).Warnf("%s is unreachable", id)
		}
		return
	}
	if down {
		n.log.Infof("%s is reachable", id)
	}
	committed := max(n.journal.raft.CommitIndex(), n.journal.raft.AppliedIndex(), 1)
	if time.Since(c.answered) >= n.patience {
		c.goal = committed
	}
	if c.answered = time.Now(); lastLog >= c.goal {
		c.level, c.goal = c.answered, committed
	}
	n.contacts[id] = c
}

// replicates reports whether this member still leads in a term, and has that follower.
func (n *Network) replicates(term uint64, id raft.ServerID, address raft.ServerAddress) bool {
	r := n.journal.raft
	server, _ := find(n.journal.group(), string(id))
	return r.State() == raft.Leader && r.CurrentTerm() == term && server.Address == address
}

// transport embeds Raft's own, so that Raft still finds its pre-vote.
type transport struct {
	*raft.NetworkTransport
	network *Network
}

// AppendEntries keeps trying for as long as the term lasts. Raft would back off
// for up to ten seconds, and a member that came back meanwhile would be no help
// if the other follower then stopped.
func (t *transport) AppendEntries(id raft.ServerID, address raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	for {
		err := t.NetworkTransport.AppendEntries(id, address, request, response)
		t.network.record(id, response.LastLog, err)
		if err == nil || !t.network.replicates(request.Term, id, address) || !pause(t.network.open) {
			return err
		}
	}
}

// pause backs off after a failure. It reports false if ctx ended first.
func pause(ctx context.Context) bool { return rpc.Pause(ctx, retryPause) == nil }
