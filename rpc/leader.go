package rpc

import (
	"context"
	"sync"
	"time"

	"howdah/conf"
)

const (
	// electionPatience is how long a call waits for JobTrackers that are up to
	// choose a leader.
	electionPatience = 5 * time.Second
	electionPause    = 25 * time.Millisecond
	// successorPause is longer, as the silent member may only be overloaded.
	successorPause = 100 * time.Millisecond
	// lateness is how overdue an answer may be before the next member is asked too.
	lateness = 200 * time.Millisecond
	// longestSlack bounds what is added to that for a leader that has been slow.
	longestSlack = 3 * time.Second
)

// A Leader calls whichever JobTracker leads. A call fails as Unavailable at
// once if none answers, and after a few seconds if they have no leader.
//
// A leader that is frozen or cut off looks like one that is slow. So a call that
// is overdue stays open while the others are asked, and the first answer wins.
type Leader struct {
	roster
	pace
}

// NewLeader returns a Leader that looks among members.
func NewLeader(members ...*Client) *Leader {
	l := new(Leader)
	l.known.Store(&members)
	return l
}

// DialLeader returns a Leader that reaches a configured cluster over mutual TLS.
func DialLeader(jobTrackers []conf.Daemon, keys *Credentials) *Leader {
	return discover(jobTrackers, func(address string) Dialer { return keys.Dialer(address, RoleJobTracker) })
}

func discover(jobTrackers []conf.Daemon, dialer func(address string) Dialer) *Leader {
	l := NewLeader()
	l.dialer = dialer
	for _, d := range jobTrackers {
		l.meet(d.Address)
	}
	return l
}

func (l *Leader) heed(reply any) {
	if orders, ok := reply.(*HeartbeatReply); ok {
		l.meet(orders.JobTrackers...)
	}
	l.pace.heed(reply)
}

// Close drops the connections.
func (l *Leader) Close() {
	for _, member := range l.members() {
		member.Close()
	}
}

// route asks the member that answered last, on its caller's goroutine. Only if that
// one refuses, or is overdue, does a search begin.
func (l *Leader) route(ctx context.Context, request any, try tryFunc) error {
	tries, end := context.WithCancel(ctx)
	defer end()
	o := l.expect(request)
	members := l.members()
	answers := make(chan answer, len(members)+newcomersPerCall)
	var searched sync.Once
	var outcome error
	seek := func() {
		searched.Do(func() {
			s := newSearch(members, o.first, answers, func(c *Client) error { return try(tries, c) })
			var overdue bool
			overdue, outcome = l.seek(ctx, s, o)
			if end(); overdue {
				s.hangUp()
			}
		})
	}

	alarm := time.AfterFunc(time.Until(o.due), seek)
	a := answer{o.first, try(tries, members[o.first])}
	if alarm.Stop() && a.refusal() == nil {
		if a.err == nil || ctx.Err() == nil {
			l.heardFrom(o.first)
		}
		return a.err
	}
	answers <- a
	seek()
	return outcome
}

// seek asks one member after another, in rounds, until one answers as the leader.
// It reports whether it has given up on those that are silent.
func (l *Leader) seek(ctx context.Context, s *search, o outlook) (bool, error) {
	for patience, betweenRounds := time.Until(o.due), false; ; {
		select {
		case a := <-s.answers:
			if a.err != nil && ctx.Err() != nil {
				return false, ctx.Err()
			}
			if s.settles(a) {
				l.heardFrom(a.member)
				// If the leader was only slow, the others' connections are sound.
				return a.member != o.first, a.err
			}
			l.meet(s.hint)
			if s.widen(l.members()); s.anyOpen() {
				break
			}
			if waited, err := l.awaitTurn(ctx); err != nil {
				return false, err
			} else if waited {
				s.askAgain(a.member)
			}
		case <-time.After(patience):
			if betweenRounds {
				s.newRound()
			}
		case <-ctx.Done():
			return false, ctx.Err()
		}

		betweenRounds, patience = !s.askAnother(), lateness
		switch {
		case !betweenRounds:
		case time.Now().After(o.giveUp) || !s.anyOpen() && !s.anyUp():
			l.startOver()
			return true, s.failure()
		case s.anyOpen():
			patience = max(successorPause, time.Since(o.due)/4)
		default:
			patience = electionPause
		}
		patience += o.stagger
	}
}
