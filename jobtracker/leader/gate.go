package leader

import "context"

// gateWidth heartbeats are enough to share each log write among hundreds, and take
// a few hundredths of a second of one core.
const gateWidth = 1024

// A gate bounds the heartbeats that are being answered, parked ones aside. Go runs
// goroutines in turn, so a whole crowd's would keep Raft waiting for longer than its
// lease. The others wait here in order, while their trackers gather more results for
// the next: an overloaded leader does more for each call, and not less.
type gate chan struct{}

func newGate() gate { return make(gate, gateWidth) }

func (g gate) leave() { <-g }

// enter waits for a place inside the gate.
func (l *Leader) enter(ctx context.Context) error {
	select {
	case l.gate <- struct{}{}:
		return nil
	default: // that was far cheaper than a select that may wait
	}
	select {
	case l.gate <- struct{}{}:
		return nil
	case <-l.deposed:
		return l.notLeader()
	case <-ctx.Done():
		return l.abandoned()
	}
}
