package rpc

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var (
	echo  = Method[string, string]{Declaration{Name: "Echo", Role: RoleUser}, callTimeout}
	alice = Peer{Name: "alice", Role: RoleUser}
)

type echoHandler = func(context.Context, Peer, string) (string, error)

func echoServer(handler echoHandler) *Server {
	s := new(Server)
	Handle(s, echo, handler)
	return s
}

func repeatBack(_ context.Context, _ Peer, text string) (string, error) { return text, nil }

func clientOf(t *testing.T, address string, dial Dialer) *Client {
	c := NewClient(address, dial)
	t.Cleanup(c.Close)
	return c
}

func inMemoryClient(t *testing.T, address string, handler echoHandler) *Client {
	return clientOf(t, address, echoServer(handler).InMemory(t.Context(), alice))
}

func wantEcho(t *testing.T, via Caller, request, want string) {
	t.Helper()
	if got, err := echo.Call(t.Context(), via, request); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func wantFailure(t *testing.T, err error, code Code, fragment string) {
	t.Helper()
	if CodeOf(err) != code || !strings.Contains(fmt.Sprint(err), fragment) {
		t.Errorf("got %v (code %d), want code %d and %q", err, CodeOf(err), code, fragment)
	}
}

func TestConcurrentCallsShareAConnection(t *testing.T) {
	var dials atomic.Int32
	dial := echoServer(repeatBack).InMemory(t.Context(), alice)
	c := clientOf(t, "server", func(ctx context.Context) (net.Conn, error) {
		dials.Add(1)
		return dial(ctx)
	})
	var calls sync.WaitGroup
	for i := range 50 {
		calls.Go(func() { wantEcho(t, c, fmt.Sprint(i), fmt.Sprint(i)) })
	}
	calls.Wait()
	if dials.Load() != 1 {
		t.Errorf("dialled %d times", dials.Load())
	}
}

func TestErrorsKeepTheirCodes(t *testing.T) {
	for want, failure := range map[Code]error{
		NotFound: fmt.Errorf("looking: %w", Errorf(NotFound, "no such job")),
		Refused:  errors.New("it has no code"),
	} {
		c := inMemoryClient(t, "server", func(context.Context, Peer, string) (string, error) { return "", failure })
		_, err := echo.Call(t.Context(), c, "")
		wantFailure(t, err, want, failure.Error())
	}
}

func TestUnknownMethodIsRefused(t *testing.T) {
	c := inMemoryClient(t, "server", repeatBack)
	_, err := GetCluster.Call(t.Context(), c, Empty{})
	wantFailure(t, err, Refused, "GetCluster")
	wantEcho(t, c, "still there", "still there")
}

// hangOn returns a handler that holds one request until its context ends.
func hangOn(request string, released *atomic.Bool) echoHandler {
	return func(ctx context.Context, _ Peer, text string) (string, error) {
		if text == request {
			<-ctx.Done()
			released.Store(true)
		}
		return text, nil
	}
}

func TestDeadlineEndsTheCallAndItsHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var released atomic.Bool
		c := inMemoryClient(t, "server", hangOn("hang", &released))
		start := time.Now()
		_, err := echo.Call(t.Context(), c, "hang")
		wantFailure(t, err, Unavailable, "server did not answer")
		if took := time.Since(start); took != callTimeout {
			t.Errorf("gave up after %v", took)
		}
		synctest.Wait()
		if !released.Load() {
			t.Error("the handler's context outlived the connection")
		}
		wantEcho(t, c, "again", "again")
	})
}

func TestCancellingOneCallSparesTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var released atomic.Bool
		c := inMemoryClient(t, "server", hangOn("hang", &released))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := echo.Call(ctx, c, "hang"); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		synctest.Wait()
		if released.Load() {
			t.Error("the connection was closed under the other calls")
		}
		c.Close()
		synctest.Wait()
		if !released.Load() {
			t.Error("the handler's context outlived the connection")
		}
	})
}

func TestOversizedRequestIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := inMemoryClient(t, "server", repeatBack)
		_, err := echo.Call(t.Context(), c, strings.Repeat("x", MaxMessageSize))
		wantFailure(t, err, Refused, "over the limit")
		wantEcho(t, c, "small", "small")
	})
}

func TestOversizedFrameIsNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, err := echoServer(repeatBack).InMemory(t.Context(), alice).Open(t.Context(), callStream)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := binary.Write(conn, binary.BigEndian, uint32(MaxMessageSize+1)); err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want the server to hang up", err)
		}
	})
}

// greetsWith returns a Dialer whose other end answers any greeting with answer.
func greetsWith(answer []byte) Dialer {
	return func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			if _, _, err := readGreeting(far); err == nil {
				_, _ = far.Write(answer) // the test judges by what the client saw
			}
		}()
		return near, nil
	}
}

func laterVersionsGreeting() []byte {
	return append([]byte(magic), ProtocolVersion+1, byte(callStream))
}

func TestClientRefusesAnotherProtocol(t *testing.T) {
	_, err := echo.Call(t.Context(), clientOf(t, "server", greetsWith(laterVersionsGreeting())), "")
	wantFailure(t, err, Refused, "same version of howdah")
	_, err = echo.Call(t.Context(), clientOf(t, "server", greetsWith([]byte("HTTP/1.1"))), "")
	wantFailure(t, err, Unavailable, "not howdah")
}

func TestServerRefusesAnotherVersion(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	served := make(chan error, 1)
	go func() { served <- echoServer(repeatBack).ServeConn(t.Context(), far, alice) }()
	if _, err := near.Write(laterVersionsGreeting()); err != nil {
		t.Fatal(err)
	}
	if version, stream, err := readGreeting(near); err != nil || version != ProtocolVersion || stream != 0 {
		t.Errorf("the server answered with version %d, stream %d, %v", version, stream, err)
	}
	wantFailure(t, <-served, Refused, "same version of howdah")
}
