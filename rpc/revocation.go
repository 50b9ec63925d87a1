package rpc

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"
)

// What the leading JobTracker is asked about revocation.
var (
	// Revoke ends a holder's certificates, on open connections too.
	Revoke = declare[Revocation, Empty]("Revoke", RoleAdministrator, Changes, callTimeout)
	// ListRevocations returns all that there are.
	ListRevocations = declare[Empty, Revocations]("ListRevocations", RoleAdministrator, Reads, callTimeout)
	// GetRevocations is for a tracker whose heartbeat's reply says that they have changed.
	GetRevocations = declare[Empty, Revocations]("GetRevocations", RoleTaskTracker, Reads, callTimeout)
)

// A Holder is whom certificates are issued to.
type Holder struct {
	Role Role
	Name string
}

// String returns the holder as the commands take it: "user ann".
func (h Holder) String() string { return strings.TrimSpace(string(h.Role) + " " + h.Name) }

// Holder returns whose the peer's certificate or warrant is.
func (p Peer) Holder() Holder {
	switch p.Role {
	case RoleApplicant:
		return Holder{RoleTaskTracker, p.Name}
	case roleIssuer:
		return Holder{RoleJobTracker, p.Name}
	}
	return Holder{p.Role, p.Name}
}

// A Revocation covers all of a holder's certificates whose Issued is not after
// Through. So a holder comes back by being issued another.
type Revocation struct {
	Holder  Holder
	Through int64
}

// Subject implements Auditable.
func (r Revocation) Subject() string { return r.Holder.String() }

// Revocations has each revoked holder's Through, by the holder's String.
type Revocations map[string]int64

// Cover reports whether the peer's certificate is revoked.
func (r Revocations) Cover(peer Peer) bool {
	if len(r) == 0 {
		return false
	}
	through, listed := r[peer.Holder().String()]
	return listed && peer.Issued <= through
}

// With returns a new list that has both.
func (r Revocations) With(more Revocations) Revocations {
	both := Revocations{}
	maps.Copy(both, r)
	for holder, through := range more {
		both[holder] = max(both[holder], through)
	}
	return both
}

// A revocationList is never changed once it is shared.
type revocationList struct {
	Revocations
	digest int64
}

// Learn adds to the revocations that the credentials know, and reports whether any was new.
func (c *Credentials) Learn(more Revocations) bool {
	c.changing.Lock()
	defer c.changing.Unlock()
	known := c.revoked.Load()
	list := &revocationList{Revocations: known.With(more)}
	for _, through := range list.Revocations {
		list.digest += through
	}
	c.revoked.Store(list)
	return !maps.Equal(known.Revocations, list.Revocations)
}

// Revocations returns those that are known, to be read only, and a number that changes with them.
func (c *Credentials) Revocations() (known Revocations, digest int64) {
	list := c.revoked.Load()
	return list.Revocations, list.digest
}

func (c *Credentials) isRevoked(peer Peer) bool { return c.revoked.Load().Cover(peer) }

// A guardedConn carries no byte once one of those whom it rests on is revoked.
type guardedConn struct {
	net.Conn
	keys    *Credentials
	restsOn []Peer
}

func (c *Credentials) guard(conn net.Conn, restsOn ...Peer) net.Conn {
	return &guardedConn{conn, c, restsOn}
}

func (g *guardedConn) Read(buffer []byte) (int, error) {
	n, err := g.Conn.Read(buffer)
	if revoked := g.check(); revoked != nil {
		return 0, revoked
	}
	// In TLS 1.3 a client learns only now that its certificate was turned away.
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "remote error" {
		g.keys.doubt()
	}
	return n, err
}

func (g *guardedConn) Write(data []byte) (int, error) {
	if revoked := g.check(); revoked != nil {
		return 0, revoked
	}
	return g.Conn.Write(data)
}

func (g *guardedConn) check() error {
	for _, peer := range g.restsOn {
		if g.keys.isRevoked(peer) {
			g.Close()
			return fmt.Errorf("the certificate of %s has been revoked", peer.Name)
		}
	}
	return nil
}
