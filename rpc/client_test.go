package rpc

import (
	"context"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// A staleConn learns that its server has restarted only when it writes.
type staleConn struct {
	net.Conn
	stale *bool
}

func (c staleConn) Write(p []byte) (int, error) {
	if *c.stale {
		*c.stale = false
		return 0, syscall.ECONNRESET
	}
	return c.Conn.Write(p)
}

func TestCallOnAStaleConnectionIsMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stale := false
		c := clientOf(t, "server", func(ctx context.Context) (net.Conn, error) {
			conn, err := echoServer(repeatBack).InMemory(t.Context(), alice)(ctx)
			return staleConn{conn, &stale}, err
		})
		wantEcho(t, c, "before", "before")
		stale = true
		wantEcho(t, c, "after", "after")
	})
}

func TestLeaderThatStoppedReadingIsOutrun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf := clientOf(t, "a", func(context.Context) (net.Conn, error) {
			near, far := net.Pipe()
			go func() {
				if _, _, err := readGreeting(far); err == nil {
					_ = writeGreeting(far, callStream) // the test judges by what the client saw
				}
			}()
			return near, nil
		})
		start := time.Now()
		if wantEcho(t, NewLeader(deaf, inMemoryClient(t, "b", leads("b"))), "", "b"); time.Since(start) != MaxPark+lateness {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}
