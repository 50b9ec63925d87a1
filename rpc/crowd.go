package rpc

import (
	"math/rand/v2"
	"time"
)

// A Crowd is how many TaskTrackers a cluster has. The more there are, the less
// often each calls, and the further apart they come to a new leader.
type Crowd int

const (
	// Up to smallCrowd, a cluster makes no allowance for its size.
	smallCrowd = 100
	// longestHeartbeatPark is reached at about 8,000 trackers.
	longestHeartbeatPark = 3 * time.Second
	longestSpread        = 10 * time.Second
)

// Spread is the time over which the trackers go looking when their leader fails.
// It leaves a millisecond for each one's TLS handshakes. If all came at once, none
// would be done in time, and the new leader would be too busy to keep its office.
func (c Crowd) Spread() time.Duration {
	return min(time.Duration(max(c-smallCrowd, 0))*time.Millisecond, longestSpread)
}

// Park is the longest that the leader holds a heartbeat.
func (c Crowd) Park() time.Duration { return min(MaxPark+c.Spread()/4, longestHeartbeatPark) }

// Rest is how long a busy tracker that is to get no more work keeps no heartbeat
// parked. Its next result would mostly replace that one, so this halves the calls.
func (c Crowd) Rest() time.Duration { return c.Spread() * 2 / 5 }

// forbearance is how much longer a tracker waits for an answer before it asks another
// JobTracker. That takes a handshake, and a crowd's would turn a slow leader into none.
func (c Crowd) forbearance() time.Duration { return c.Spread() / 2 }

// jitter picks a tracker's place in the Spread.
func (c Crowd) jitter() time.Duration { return rand.N(c.Spread() + 1) }
