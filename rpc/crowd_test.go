package rpc

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestLargeCrowdComesToItsNewLeaderOverItsSpread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crowd = Crowd(10_000)
		server := new(Server)
		Handle(server, SendHeartbeat, func(context.Context, Peer, Heartbeat) (HeartbeatReply, error) { return HeartbeatReply{}, nil })
		start, waits := time.Now(), make([]time.Duration, 50)
		var trackers sync.WaitGroup
		for i := range waits {
			leader := NewLeader(downClient(t, "dead"), clientOf(t, "successor", server.InMemory(t.Context(), Peer{Role: RoleTaskTracker})))
			leader.heed(&HeartbeatReply{Crowd: crowd})
			trackers.Go(func() {
				for err := context.DeadlineExceeded; err != nil; waits[i] = time.Since(start) {
					untilNews, cancel := context.WithTimeout(t.Context(), time.Second)
					_, err = SendHeartbeat.Call(untilNews, leader, Heartbeat{})
					cancel()
				}
			})
		}
		trackers.Wait()
		if first, last := slices.Min(waits), slices.Max(waits); last-first < crowd.Spread()/2 || last > crowd.Spread() {
			t.Errorf("they came after %v to %v", first, last)
		}
	})
}

func TestSlowDialOutlastsTheCallsThatGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int32
		c := clientOf(t, "server", func(ctx context.Context) (net.Conn, error) {
			dials.Add(1)
			if err := Pause(ctx, 2*time.Second); err != nil {
				return nil, err
			}
			return echoServer(repeatBack).InMemory(t.Context(), alice)(ctx)
		})
		untilNews, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := echo.Call(untilNews, c, "")
		if wantEcho(t, c, "next", "next"); err == nil || dials.Load() != 1 {
			t.Errorf("the first call gave %v, and there were %d dials", err, dials.Load())
		}
	})
}

func TestSlowLeaderCostsNoConnectionToAFollower(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hungUp atomic.Bool
		slow := inMemoryClient(t, "a", answersAfter(MaxPark+2*lateness, "a"))
		wantEcho(t, NewLeader(slow, inMemoryClient(t, "b", hangOn("", &hungUp))), "", "a")
		if synctest.Wait(); hungUp.Load() {
			t.Error("the follower's connection was dropped")
		}
	})
}

func TestLeaderThatWasSlowIsGivenLongerForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		held := func(ctx context.Context, _ Peer, text string) (string, error) {
			wait, _ := time.ParseDuration(text)
			return text, Pause(ctx, wait)
		}
		leader := NewLeader(inMemoryClient(t, "a", held), inMemoryClient(t, "b", func(ctx context.Context, from Peer, text string) (string, error) {
			asked.Add(1)
			return follows("a")(ctx, from, text)
		}))
		troubles := func(wait string) bool {
			wantEcho(t, leader, wait, wait)
			return asked.Swap(0) > 0
		}
		first, second := troubles("2s"), troubles("2s")
		for range 100 {
			troubles("0s")
		}
		if later := troubles("2s"); !first || second || !later {
			t.Errorf("the follower was asked: at first %t, next %t, much later %t", first, second, later)
		}
	})
}

func TestCrowdStaysWithALeaderThatIsSlowOrIsElectedAgain(t *testing.T) {
	const crowd = Crowd(10_000)
	for name, trouble := range map[string]func(context.Context) error{
		"slow":          func(ctx context.Context) error { return Pause(ctx, crowd.forbearance()) },
		"elected again": func(context.Context) error { return Errorf(NotLeader, "a no longer leads") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				leader := NewLeader(inMemoryClient(t, "a", func(ctx context.Context, _ Peer, _ string) (string, error) {
					if time.Since(start) == 0 {
						return "a", trouble(ctx)
					}
					return "a", nil
				}), inMemoryClient(t, "b", neverAsked(t)))
				leader.heed(&HeartbeatReply{Crowd: crowd})
				wantEcho(t, leader, "", "a")
			})
		})
	}
}
