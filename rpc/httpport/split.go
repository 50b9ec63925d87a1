package httpport

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"howdah/rpc"
)

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 0x16

// A branch is a listener that gets some of a port's connections.
type branch struct {
	net.Listener
	arrivals chan arrival
	open     context.Context
	close    func() error
}

type arrival struct {
	conn net.Conn
	err  error
}

func (b *branch) Accept() (net.Conn, error) {
	select {
	case a := <-b.arrivals:
		return a.conn, a.err
	case <-b.open.Done():
		return nil, net.ErrClosed
	}
}

func (b *branch) Close() error { return b.close() }

func (b *branch) offer(conn net.Conn, err error) {
	select {
	case b.arrivals <- arrival{conn, err}:
	case <-b.open.Done():
		if conn != nil {
			conn.Close()
		}
	}
}

// split sorts a port's connections into howdah's own, which are untouched, and the
// rest, which get TLS if they ask for it. Closing either branch closes the port.
func split(port net.Listener, config *tls.Config) (calls, web *branch) {
	open, shut := context.WithCancel(context.Background())
	closePort := func() error {
		defer shut()
		return port.Close()
	}
	calls, web = &branch{port, make(chan arrival), open, closePort}, &branch{port, make(chan arrival), open, closePort}
	sort := func(conn net.Conn, sorted func()) {
		defer sorted()
		keep := context.AfterFunc(open, func() { conn.Close() })
		defer keep()
		switch whole, hello, err := peek(conn); {
		case err != nil:
			conn.Close()
		case hello == nil:
			web.offer(whole, nil)
		case slices.Contains(hello.SupportedProtos, rpc.Protocol):
			calls.offer(whole, nil)
		default:
			web.offer(tls.Server(whole, config), nil)
		}
	}
	go func() {
		defer shut()
		for door := rpc.NewDoor(); ; {
			switch conn, err := port.Accept(); {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				calls.offer(nil, err) // whose server reports it, and pauses
			default:
				go sort(conn, door.Enter())
			}
		}
	}()
	return calls, web
}

// peek returns the hello with which a connection starts, or nil if it is not TLS,
// and the connection as if nothing had been read.
func peek(conn net.Conn) (whole net.Conn, hello *tls.ClientHelloInfo, err error) {
	if err := conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return nil, nil, err
	}
	var read bytes.Buffer
	recorded, first := io.TeeReader(conn, &read), make([]byte, 1)
	if _, err := io.ReadFull(recorded, first); err != nil {
		return nil, nil, err
	}
	if first[0] == tlsHandshake {
		err := tls.Server(mute{rewound{conn, io.MultiReader(bytes.NewReader(first), recorded)}}, &tls.Config{
			GetConfigForClient: func(said *tls.ClientHelloInfo) (*tls.Config, error) {
				hello = said
				return nil, errors.ErrUnsupported // which ends the handshake before it costs anything
			},
		}).Handshake()
		if hello == nil {
			return nil, nil, err
		}
	}
	return rewound{conn, io.MultiReader(&read, conn)}, hello, conn.SetReadDeadline(time.Time{})
}

// rewound is a connection that is read from an earlier point.
type rewound struct {
	net.Conn
	from io.Reader
}

func (r rewound) Read(p []byte) (int, error) { return r.from.Read(p) }

// mute is a connection on which nothing is sent.
type mute struct{ net.Conn }

func (mute) Write(p []byte) (int, error) { return len(p), nil }
