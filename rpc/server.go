package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netrpc "net/rpc"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Server answers the methods and streams that were bound to it before it
// began to serve. The zero Server has none.
type Server struct {
	// Rejected, if set, hears of each network connection that was turned away.
	Rejected func(from net.Addr, cause error)
	// Administer says why a user is no administrator, or nil. Without it nobody is one.
	Administer func(user Peer) error
	// Audit, if set, hears of users' changes and of everyone who is denied.
	Audit func(Event)
	// Admitted, if set, hears of each caller whose certificate is verified.
	Admitted func(Peer)

	// keys are those of its port, once it has one.
	keys    atomic.Pointer[Credentials]
	calls   netrpc.Server
	streams map[Stream]func(context.Context, net.Conn)
}

// Handle binds a method to its handler, whose context ends when the caller's
// connection does. An error that has no Code reaches the caller as Refused.
func Handle[Request, Reply any](s *Server, m Method[Request, Reply], handler func(context.Context, Peer, Request) (Reply, error)) {
	register(&s.calls, m.Name, func(ctx context.Context, peer Peer, request Request) (reply Reply, err error) {
		if err = s.admit(peer, m.Declaration); err == nil {
			reply, err = handler(ctx, peer, request)
		}
		auditCall(ctx, s, peer, m.Declaration, request, err)
		return reply, err
	})
}

func (s *Server) admit(peer Peer, method Declaration) error {
	if err := s.check(peer); err != nil {
		return err
	}
	if method.Role == RoleAdministrator && peer.Role == RoleUser && s.Administer != nil {
		return s.Administer(peer)
	}
	if method.Role == RoleAdministrator || peer.Role != method.Role {
		return Deny("%s is a %s, and %s is for the role %s", peer.Name, peer.Role, method.Name, method.Role)
	}
	return nil
}

// check is repeated for each call, so that a revocation reaches open connections.
func (s *Server) check(peer Peer) error {
	if keys := s.keys.Load(); keys != nil {
		return keys.Check(peer)
	}
	return nil
}

// HandleStream binds a kind of stream to its handler. The connection is closed
// when the handler returns or the server stops.
func (s *Server) HandleStream(stream Stream, handler func(context.Context, net.Conn)) {
	if s.streams == nil {
		s.streams = map[Stream]func(context.Context, net.Conn){}
	}
	s.streams[stream] = handler
}

// Listen opens a daemon's port.
func Listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: the port is already in use; stop what holds it, or configure another", address)
	}
	return listener, err
}

// Serve accepts connections over mutual TLS until ctx ends. It then closes the
// listener and the connections, and waits for their handlers.
func (s *Server) Serve(ctx context.Context, listener net.Listener, keys *Credentials) {
	const acceptPause = 100 * time.Millisecond // lets a shortage of descriptors pass
	var conns sync.WaitGroup
	defer conns.Wait()
	context.AfterFunc(ctx, func() { listener.Close() })
	s.keys.Store(keys)
	config := keys.ServerConfig()
	for door := NewDoor(); ; {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.reject(listener.Addr(), err)
			_ = Pause(ctx, acceptPause)
			continue
		}
		through := door.Enter()
		conns.Go(func() {
			if err := s.serveTLS(ctx, tls.Server(conn, config), through); err != nil && ctx.Err() == nil {
				s.reject(conn.RemoteAddr(), err)
			}
		})
	}
}

func (s *Server) reject(from net.Addr, cause error) {
	if s.Rejected != nil {
		s.Rejected(from, cause)
	}
}

func (s *Server) serveTLS(ctx context.Context, conn *tls.Conn, shaken func()) error {
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return err
	}
	err := conn.HandshakeContext(ctx)
	if shaken(); err != nil {
		s.auditRejection(conn.RemoteAddr(), Peer{}, err)
		return err
	}
	peer, issuer, _ := identify(conn.ConnectionState().VerifiedChains[0]) // which the handshake has checked
	if s.Admitted != nil {
		s.Admitted(peer)
	}
	return s.ServeConn(ctx, s.keys.Load().guard(conn, issuer), peer)
}

// ServeConn serves one connection whose caller is already known, until either
// it or ctx ends. It returns an error only if the greeting failed.
func (s *Server) ServeConn(ctx context.Context, conn net.Conn, peer Peer) error {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, remoteAddress{}, conn.RemoteAddr()))
	defer cancel()
	defer conn.Close()
	context.AfterFunc(ctx, func() { conn.Close() })

	stream, err := s.answerGreeting(conn, peer)
	if err != nil {
		return err
	}
	if stream != callStream {
		return s.serveStream(ctx, stream, conn, peer)
	}
	s.calls.ServeCodec(&serverCodec{newCodec(conn, cancel), origin{ctx, peer}, &s.calls})
	return nil
}

func (s *Server) serveStream(ctx context.Context, stream Stream, conn net.Conn, peer Peer) error {
	if keys := s.keys.Load(); keys != nil {
		conn = keys.guard(conn, peer)
	}
	if stream == delegateStream {
		return s.serveDelegate(ctx, conn, peer)
	}
	s.streams[stream](ctx, conn)
	return nil
}

func (s *Server) answerGreeting(conn net.Conn, peer Peer) (Stream, error) {
	version, stream, err := readGreeting(conn)
	if err != nil {
		return 0, err
	}
	switch {
	case version != ProtocolVersion:
		err = versionMismatch(version)
	case !stream.admits(peer.Role) || !s.offers(stream):
		err = fmt.Errorf("%s %s may not open a stream of kind %d", peer.Role, peer.Name, stream)
	case stream != callStream: // a call is refused in words
		err = s.check(peer)
	}
	if err != nil {
		s.auditRejection(conn.RemoteAddr(), peer, err)
		_ = writeGreeting(conn, 0) // a courtesy to a caller that is being turned away
		return 0, err
	}
	if err := writeGreeting(conn, stream); err != nil {
		return 0, err
	}
	return stream, conn.SetDeadline(time.Time{})
}

// offers keeps delegation to servers that judge users, which are the JobTrackers'.
func (s *Server) offers(stream Stream) bool {
	return stream == callStream || stream == delegateStream && s.Administer != nil || s.streams[stream] != nil
}

// InMemory returns a Dialer that reaches s as peer without a port.
// Its connections end with ctx, and later ones are Refused with the cause.
func (s *Server) InMemory(ctx context.Context, peer Peer) Dialer {
	return func(context.Context) (net.Conn, error) {
		if ctx.Err() != nil {
			return nil, Errorf(Refused, "the embedded cluster has stopped: %v", context.Cause(ctx))
		}
		near, far := net.Pipe()
		go s.ServeConn(ctx, far, peer) //nolint:errcheck // the near end sees a failed greeting too
		return near, nil
	}
}
