package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
)

// An Event is something for the audit log: a user's change, or anyone's refusal.
type Event struct {
	Peer            Peer // zero for a stranger
	From            net.Addr
	Action, Subject string
	Err             error // nil if it was done
}

// An Auditable request says what it is about. Any other is recorded whole.
type Auditable interface{ Subject() string }

// Subject implements Auditable.
func (s JobSpec) Subject() string { return fmt.Sprintf("%v in queue %s: %s", s.ID, s.Queue, s.Name) }

// Subject implements Auditable.
func (q JobQuery) Subject() string { return q.ID.String() }

// Subject implements Auditable.
func (q AttemptQuery) Subject() string { return q.Job.String() }

// Subject implements Auditable.
func (q LogQuery) Subject() string { return q.Attempt.String() }

// Subject implements Auditable.
func (Empty) Subject() string { return "" }

// remoteAddress is the key of the caller's address in a handler's context.
type remoteAddress struct{}

// auditCall leaves out a call that is only sent on to the leader.
func auditCall[Request any](ctx context.Context, s *Server, from Peer, method Declaration, request Request, err error) {
	byUser := from.Role == RoleUser && (method.Role == RoleUser || method.Role == RoleAdministrator)
	changed := byUser && method.Effect == Changes && CodeOf(err) != NotLeader
	if s.Audit == nil || !changed && !IsDenied(err) {
		return
	}
	address, _ := ctx.Value(remoteAddress{}).(net.Addr)
	event := Event{Peer: from, From: address, Action: method.Name, Err: err}
	if auditable, ok := any(request).(Auditable); ok {
		event.Subject = auditable.Subject()
	} else if byUser {
		event.Subject = fmt.Sprintf("%+v", request)
	}
	s.Audit(event)
}

func (s *Server) auditRejection(from net.Addr, peer Peer, cause error) {
	// A port scan or a load balancer's probe has asked for nothing.
	_, dropped := errors.AsType[*os.SyscallError](cause)
	for _, end := range []error{io.EOF, io.ErrUnexpectedEOF, os.ErrDeadlineExceeded, context.Canceled, net.ErrClosed} {
		dropped = dropped || errors.Is(cause, end)
	}
	if s.Audit != nil && !dropped {
		s.Audit(Event{Peer: peer, From: from, Action: "Connect", Err: Deny("%v", cause)})
	}
}
