package rpc

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"time"
)

// ProtocolVersion covers every contract in this package and the format of map
// output. Two processes talk only if theirs are equal.
const ProtocolVersion = 1

// A Stream is a kind of traffic.
type Stream byte

// The kinds of stream.
const (
	callStream Stream = iota + 1
	// RaftStream carries Raft between JobTrackers.
	RaftStream
	// ShuffleStream carries map output between TaskTrackers.
	ShuffleStream
	// delegateStream carries the calls that a JobTracker makes for a user.
	delegateStream
)

// streamRoles says who may open each kind but callStream, where each method has its role.
var streamRoles = map[Stream]Role{
	RaftStream:     RoleJobTracker,
	ShuffleStream:  RoleTaskTracker,
	delegateStream: RoleJobTracker,
}

// Streams lists the kinds that carry something other than the caller's own calls.
func Streams() []Stream { return slices.Sorted(maps.Keys(streamRoles)) }

func (s Stream) admits(role Role) bool {
	admitted, known := streamRoles[s]
	return s == callStream || known && role == admitted
}

// A greeting is the magic, a version and a Stream. The server answers with its
// own version, and with the same Stream if it accepts, else 0.
const (
	magic            = "howdah"
	handshakeTimeout = 5 * time.Second
)

func writeGreeting(conn net.Conn, stream Stream) error {
	_, err := conn.Write(append([]byte(magic), ProtocolVersion, byte(stream)))
	return err
}

func readGreeting(conn net.Conn) (version byte, stream Stream, err error) {
	var greeting [len(magic) + 2]byte
	if _, err := io.ReadFull(conn, greeting[:]); err != nil {
		return 0, 0, err
	}
	if string(greeting[:len(magic)]) != magic {
		return 0, 0, errors.New("the other end is not howdah")
	}
	return greeting[len(magic)], Stream(greeting[len(magic)+1]), nil
}

func versionMismatch(theirs byte) error {
	return Errorf(Refused, "the other end speaks howdah protocol %d and this end %d; build both from the same version of howdah",
		theirs, ProtocolVersion)
}

// A Dialer connects to one server.
type Dialer func(ctx context.Context) (net.Conn, error)

// Open connects and asks for a kind of stream.
func (dial Dialer) Open(ctx context.Context, stream Stream) (net.Conn, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	err = greet(conn, stream)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func greet(conn net.Conn, stream Stream) error {
	if err := writeGreeting(conn, stream); err != nil {
		return err
	}
	version, accepted, err := readGreeting(conn)
	switch {
	case err != nil:
		return err
	case version != ProtocolVersion:
		return versionMismatch(version)
	case accepted != stream:
		return Errorf(Refused, "the server does not offer this caller a stream of kind %d", stream)
	}
	return nil
}
