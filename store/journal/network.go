package journal

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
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
	raft      atomic.Pointer[raft.Raft] // nil until the Journal has started
	log       logrus.FieldLogger

	open  context.Context
	close context.CancelFunc

	// patience is how long a member may be silent and still count as reachable.
	patience time.Duration
	mu       sync.Mutex
	answered map[raft.ServerID]time.Time // zero if the latest call failed
}

// NewNetwork returns the Network of the member that server is to serve.
func NewNetwork(o Options, server *rpc.Server, keys *rpc.Credentials) *Network {
	n := &Network{log: o.Log, patience: 2 * o.ElectionTimeout, answered: map[raft.ServerID]time.Time{}}
	n.open, n.close = context.WithCancel(context.Background())
	streams := &streams{open: n.open, address: memberAddress(o.Self.Address), keys: keys, accepted: make(chan net.Conn)}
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

func (n *Network) reachable(id raft.ServerID) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Since(n.answered[id]) < n.patience
}

// record notes how a call to a member went, and logs only a change.
func (n *Network) record(id raft.ServerID, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	last, known := n.answered[id]
	down := known && last.IsZero()
	if err == nil {
		n.answered[id] = time.Now()
		if down {
			n.log.Infof("%s is reachable", id)
		}
		return
	}
	n.answered[id] = time.Time{}
	if !down && n.open.Err() == nil {
		n.log.WithError(err).Warnf("%s is unreachable", id)
	}
}

func (n *Network) leads(term uint64) bool {
	r := n.raft.Load()
	return r != nil && r.State() == raft.Leader && r.CurrentTerm() == term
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
		t.network.record(id, err)
		if err == nil || !t.network.leads(request.Term) || !pause(t.network.open) {
			return err
		}
	}
}

// pause backs off after a failure. It reports false if ctx ended first.
func pause(ctx context.Context) bool { return rpc.Pause(ctx, retryPause) == nil }

// streams is the raft.StreamLayer.
type streams struct {
	open     context.Context
	address  memberAddress
	keys     *rpc.Credentials
	accepted chan net.Conn
}

// handle lends Raft a connection until one of them is done with it.
func (s *streams) handle(ctx context.Context, conn net.Conn) {
	lent, returned := s.track(conn)
	defer lent.Close()
	select {
	case s.accepted <- lent:
	case <-returned:
	case <-ctx.Done():
	}
	select {
	case <-returned:
	case <-ctx.Done():
	}
}

func (s *streams) Accept() (net.Conn, error) {
	select {
	case conn := <-s.accepted:
		return conn, nil
	case <-s.open.Done():
		return nil, net.ErrClosed
	}
}

func (s *streams) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(s.open, timeout)
	defer cancel()
	conn, err := s.keys.Dialer(string(address), rpc.RoleJobTracker).Open(ctx, rpc.RaftStream)
	if err != nil {
		return nil, err
	}
	conn, _ = s.track(conn)
	return conn, nil
}

func (s *streams) Addr() net.Addr { return s.address }

// Close has nothing to do: the port is the server's, and the connections end
// with the Network.
func (s *streams) Close() error { return nil }

// track makes a connection end with the Network. The channel is closed when it does.
func (s *streams) track(conn net.Conn) (net.Conn, <-chan struct{}) {
	ctx, cancel := context.WithCancel(s.open)
	context.AfterFunc(ctx, func() { conn.Close() })
	return trackedConn{conn, cancel}, ctx.Done()
}

type trackedConn struct {
	net.Conn
	cancel context.CancelFunc
}

func (c trackedConn) Close() error {
	c.cancel()
	return nil
}

// A memberAddress is an address as it is configured, which is how the other
// members and the clients know it. The listener's own has its host resolved.
type memberAddress string

func (memberAddress) Network() string  { return "tcp" }
func (a memberAddress) String() string { return string(a) }
