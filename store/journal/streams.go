package journal

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/hashicorp/raft"

	"howdah/rpc"
)

// streams is the raft.StreamLayer.
type streams struct {
	network  *Network
	address  memberAddress
	accepted chan net.Conn
}

// handle lends Raft a connection until one of them is done with it.
func (s *streams) handle(ctx context.Context, conn net.Conn) {
	lent, returned := s.track(conn)
	defer lent.Close()
	if s.compareEpochs(conn) != nil {
		return
	}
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
	case <-s.network.open.Done():
		return nil, net.ErrClosed
	}
}

func (s *streams) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(s.network.open, timeout)
	defer cancel()
	conn, err := s.network.keys.Dialer(string(address), rpc.RoleJobTracker).Open(ctx, rpc.RaftStream)
	if err != nil {
		return nil, err
	}
	conn, _ = s.track(conn)
	if err := s.compareEpochs(conn); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// compareEpochs keeps Raft's messages from a member that has no state, which would
// vote for anyone, and from one whose log is of another epoch. A member that finds
// its own epoch superseded stops, lest it and others like it elect a second leader.
func (s *streams) compareEpochs(conn net.Conn) error {
	j := s.network.journal
	if j.store.blank.Load() {
		return errors.New("this member has no state")
	}
	var theirs uint64
	ours := j.store.enrolment.Epoch
	if err := errors.Join(conn.SetDeadline(time.Now().Add(transportTimeout)), binary.Write(conn, binary.BigEndian, ours)); err != nil {
		return err
	}
	if err := binary.Read(conn, binary.BigEndian, &theirs); err != nil {
		return fmt.Errorf("it takes no part in Raft yet: %w", err)
	}
	if theirs > ours {
		j.stop(fmt.Errorf("the cluster was restored or recovered after %s was written; move that away and start again, to have it refilled", j.store.dir))
	}
	if theirs != ours {
		return errors.New("one of the two has state from before the cluster was restored or recovered")
	}
	return conn.SetDeadline(time.Time{})
}

func (s *streams) Addr() net.Addr { return s.address }

// Close has nothing to do: the port is the server's, and the connections end
// with the Network.
func (s *streams) Close() error { return nil }

// track makes a connection end with the Network. The channel is closed when it does.
func (s *streams) track(conn net.Conn) (net.Conn, <-chan struct{}) {
	ctx, cancel := context.WithCancel(s.network.open)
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
