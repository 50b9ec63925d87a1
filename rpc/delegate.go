package rpc

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"

	"howdah/conf"
)

// maxPeerSize bounds the JSON of a Peer that opens a delegateStream.
const maxPeerSize = 4096

// DialLeaderFor is DialLeader for a JobTracker that calls on behalf of a user. The
// leader treats the calls as if the user had shown that certificate themselves.
func DialLeaderFor(user Peer, jobTrackers []conf.Daemon, keys *Credentials) *Leader {
	return discover(jobTrackers, func(address string) Dialer { return keys.Dialer(address, RoleJobTracker).For(user) })
}

// For returns a Dialer whose connections are the user's. Only a JobTracker gets any.
func (dial Dialer) For(user Peer) Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := dial.Open(ctx, delegateStream)
		if err != nil {
			return nil, err
		}
		// Padded, so that the server can read it and nothing beyond.
		text, _ := json.Marshal(user) // which cannot fail for a Peer
		if _, err := fmt.Fprintf(conn, "%s%*s", text, maxPeerSize-len(text), ""); err != nil {
			conn.Close()
			return nil, err
		}
		return conn, nil
	}
}

func (s *Server) serveDelegate(ctx context.Context, conn net.Conn, jobTracker Peer) error {
	text := make([]byte, maxPeerSize)
	if _, err := io.ReadFull(conn, text); err != nil {
		return err
	}
	var user Peer
	if json.Unmarshal(text, &user) != nil || user.Role != RoleUser {
		return fmt.Errorf("%s may call on behalf of users only", jobTracker.Name)
	}
	user.Via = jobTracker.Name
	return s.ServeConn(ctx, conn, user)
}
