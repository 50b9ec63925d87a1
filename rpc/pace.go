package rpc

import (
	"context"
	"sync"
	"time"
)

// A pace is what a Leader's calls have taught it of whom to ask, and when.
type pace struct {
	mu   sync.Mutex
	last int // the member that answered last
	// due is when its next answer should have come, or zero if none is awaited.
	// It outlasts a call, so that one who keeps hanging up still notices silence.
	due time.Time
	// slack grows when it answers late, and fades while it does not. To ask the
	// others each time would only add to a load that is too much already.
	slack time.Duration
	// turn is when the others may be asked, once that member has failed.
	turn  time.Time
	crowd Crowd
	// jitter is this caller's place in the crowd.
	jitter time.Duration
}

// hasResult reports whether a request is a heartbeat that no leader would park.
func hasResult(request any) bool {
	beat, ok := request.(*Heartbeat)
	return ok && beat.HasResult()
}

// An outlook is how one call is to be paced.
type outlook struct {
	first int // the member to ask
	// due is when its answer should have come, and giveUp when anyone's should.
	due, giveUp time.Time
	// stagger is added to each pause between members.
	stagger time.Duration
}

// expect plans a call. A heartbeat with a result is never parked, so a busy tracker
// is the first to miss a leader.
func (p *pace) expect(request any) outlook {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, wait := time.Now(), lateness+p.slack+p.crowd.forbearance()+p.jitter
	if !hasResult(request) {
		wait += p.crowd.Park()
	}
	if due := now.Add(wait); p.due.IsZero() || due.Before(p.due) {
		p.due = due
	}
	return outlook{p.last, p.due, now.Add(electionPatience + 2*p.crowd.Spread()), (p.crowd.forbearance() + p.jitter) / 4}
}

func (p *pace) heardFrom(member int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch overdue := time.Since(p.due); {
	case member != p.last:
		p.slack = 0
	case overdue > 0 && !p.due.IsZero():
		p.slack = min(2*(p.slack+overdue), longestSlack)
	default:
		p.slack -= p.slack / 16
	}
	p.last, p.due, p.turn = member, time.Time{}, time.Time{}
}

func (p *pace) heed(reply any) {
	if orders, ok := reply.(*HeartbeatReply); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.crowd, p.jitter = orders.Crowd, orders.Crowd.jitter()
	}
}

// awaitTurn holds a caller back behind those who come before it in the crowd. Like
// due, its turn outlasts a call. It reports whether it had to wait.
func (p *pace) awaitTurn(ctx context.Context) (waited bool, err error) {
	p.mu.Lock()
	if p.turn.IsZero() {
		p.turn = time.Now().Add(p.jitter)
	}
	wait := time.Until(p.turn)
	p.mu.Unlock()
	return wait > 0, Pause(ctx, wait)
}

// startOver keeps a crowd spread out through an outage that is longer than its turns.
func (p *pace) startOver() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turn, p.jitter = time.Time{}, p.crowd.jitter()
	if p.jitter > 0 {
		p.due = time.Time{}
	}
}
