// Package leader is what a JobTracker does for as long as it leads. It is the
// shell of locks, timers and parked calls around a dispatch.Dispatcher.
//
// Decisions are queued for the log as they are made. So an attempt's end and the
// launch that refills its slot go into one log entry, with whatever other calls
// decide meanwhile.
//
// One rule makes that safe. No call returns until everything that was in the
// draft when it looked has been committed, so nobody hears of a decision that
// could be lost. If an append fails, the Leader and its draft are thrown away.
package leader

import (
	"context"
	"sync"
	"time"

	"howdah/jobtracker/dispatch"
	"howdah/jobtracker/state"
	"howdah/rpc"
	"howdah/rpc/pack"
	"howdah/store/journal/history"
)

// A Term is the right to append to the replicated log.
type Term interface {
	Number() uint64
	// Append returns once the entry is committed, and applied to the History.
	Append(ctx context.Context, entry []byte) error
	// Verify returns an error if another JobTracker may lead by now.
	Verify(ctx context.Context) error
}

// A History has the jobs that committed entries have retired.
type History interface {
	Job(id rpc.JobID) (report rpc.JobReport, found bool, err error)
	Details(id rpc.JobID) (details history.Details, found bool, err error)
	Jobs() ([]rpc.JobStatus, error)
}

// Options are the settings of a Leader.
type Options struct {
	// Name is the JobTracker's.
	Name string
	// Sealer keeps jobs' secrets out of the draft and the log.
	Sealer rpc.Sealer
	dispatch.Options
}

// A Leader serves one term. Its methods are safe for concurrent use.
type Leader struct {
	options Options
	term    Term
	history History
	// deposed is closed when Run returns.
	deposed chan struct{}
	// queued tells Run that the queue has entries.
	queued chan struct{}
	gate   gate

	// mu guards the rest. It is never held across I/O.
	mu         sync.Mutex
	dispatcher *dispatch.Dispatcher
	draft      *state.State // the dispatcher's
	queue      []*entry     // yet to be appended
	latest     *entry       // the last to be queued; nil before the first
	command    pack.Coder   // room in which to encode one
	watches    map[rpc.JobID]*watch
	totals     Totals
}

// New returns a Leader whose draft starts as a copy of the committed state.
// It takes that copy over. Its calls wait for Run.
func New(o Options, term Term, draft *state.State, history History) *Leader {
	l := &Leader{
		options: o, term: term, history: history,
		deposed: make(chan struct{}), queued: make(chan struct{}, 1), gate: newGate(),
		draft: draft, watches: map[rpc.JobID]*watch{},
	}
	l.dispatcher = dispatch.New(o.Options, host{l}, draft)
	return l
}

// Run writes the log and keeps the dispatcher's time, until ctx ends or an append
// fails. Calls then fail as NotLeader.
func (l *Leader) Run(ctx context.Context) error {
	var clock sync.WaitGroup
	defer clock.Wait()
	defer close(l.deposed)
	clock.Go(l.tick)
	for {
		select {
		case <-l.queued:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := l.flush(ctx); err != nil {
			return err
		}
	}
}

func (l *Leader) tick() {
	for ticks := time.Tick(l.options.TickInterval()); ; {
		select {
		case <-ticks:
		case <-l.deposed:
			return
		}
		// The time is told after the heartbeats that came before it, however many wait.
		if l.enter(context.Background()) != nil {
			return
		}
		l.gate.leave()
		l.mu.Lock()
		l.dispatcher.Tick()
		l.unlock()
	}
}

// decide runs f with the lock held. It returns f's error once all that f did or
// saw is committed.
func (l *Leader) decide(ctx context.Context, f func() error) error {
	l.mu.Lock()
	err := f()
	latest := l.unlock()
	if latest != nil {
		select {
		case <-latest.committed:
		case <-l.deposed:
		case <-ctx.Done():
			return l.abandoned()
		}
	}
	select {
	case <-l.deposed:
		return l.notLeader()
	default:
		return err
	}
}

// unlock first offers any new work to the trackers that are waiting for some.
// It returns the entry whose commit makes the present draft safe to tell.
func (l *Leader) unlock() *entry {
	defer l.mu.Unlock()
	l.dispatcher.Settle()
	return l.latest
}

// park gives up the lock until wake is closed, and reports whether it was. It
// also returns when ctx or the term ends.
func (l *Leader) park(ctx context.Context, wake <-chan struct{}) bool {
	l.unlock()
	defer l.mu.Lock()
	select {
	case <-wake:
		return true
	case <-ctx.Done():
	case <-l.deposed:
	}
	return false
}

// verify is for an answer that a deposed leader could get wrong.
func (l *Leader) verify(ctx context.Context) error {
	if l.term.Verify(ctx) != nil {
		return l.notLeader()
	}
	return nil
}

func (l *Leader) abandoned() error {
	return rpc.Errorf(rpc.Unavailable, "%s is stopping, or the caller has gone", l.options.Name)
}

func (l *Leader) notLeader() error {
	return rpc.Errorf(rpc.NotLeader, "%s no longer leads", l.options.Name)
}
