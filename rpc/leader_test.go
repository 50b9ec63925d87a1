package rpc

import (
	"context"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func leads(name string) echoHandler {
	return func(context.Context, Peer, string) (string, error) { return name, nil }
}

func follows(leader string) echoHandler {
	return func(context.Context, Peer, string) (string, error) {
		return "", &Error{Code: NotLeader, Message: "not the leader", Leader: leader}
	}
}

func neverAsked(t *testing.T) echoHandler {
	return func(context.Context, Peer, string) (string, error) {
		t.Error("a member was asked needlessly")
		return "", nil
	}
}

func downClient(t *testing.T, address string) *Client {
	return clientOf(t, address, func(context.Context) (net.Conn, error) { return nil, syscall.ECONNREFUSED })
}

func TestLeaderFollowsARedirectAndRemembers(t *testing.T) {
	asked := 0
	leader := NewLeader(
		inMemoryClient(t, "a", func(ctx context.Context, from Peer, text string) (string, error) {
			asked++
			return follows("c")(ctx, from, text)
		}),
		inMemoryClient(t, "b", neverAsked(t)),
		inMemoryClient(t, "c", leads("c")),
	)
	wantEcho(t, leader, "", "c")
	wantEcho(t, leader, "", "c")
	if asked != 1 {
		t.Errorf("the follower was asked %d times", asked)
	}
}

func TestLeaderLooksPastADeadMemberAndAStaleHint(t *testing.T) {
	wantEcho(t, NewLeader(downClient(t, "a"), inMemoryClient(t, "b", follows("a")), inMemoryClient(t, "c", leads("c"))), "", "c")
}

func TestLeadersRefusalIsFinal(t *testing.T) {
	refuses := func(context.Context, Peer, string) (string, error) { return "", Errorf(NotFound, "no such job") }
	_, err := echo.Call(t.Context(), NewLeader(inMemoryClient(t, "a", refuses), inMemoryClient(t, "b", neverAsked(t))), "")
	wantFailure(t, err, NotFound, "no such job")
}

func TestLeaderWaitsOutAnElection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		elected := time.Now().Add(electionPatience / 2)
		candidate := func(ctx context.Context, from Peer, text string) (string, error) {
			if time.Now().Before(elected) {
				return follows("")(ctx, from, text)
			}
			return "b", nil
		}
		wantEcho(t, NewLeader(downClient(t, "a"), inMemoryClient(t, "b", candidate)), "", "b")
	})
}

func TestClusterWithoutAQuorum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := echo.Call(t.Context(), NewLeader(downClient(t, "a"), downClient(t, "b"), inMemoryClient(t, "c", follows(""))), "")
		wantFailure(t, err, Unavailable, "no leader")
	})
}

func TestClusterThatIsDownFailsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := echo.Call(t.Context(), NewLeader(downClient(t, "a"), downClient(t, "b")), "")
		wantFailure(t, err, Unavailable, "the cluster is down: no JobTracker answers (a: connection refused; b: connection refused)")
		if waited := time.Since(start); waited > 0 {
			t.Errorf("waited %v", waited)
		}
	})
}
