package leader

import (
	"context"
	"errors"

	"howdah/jobtracker/state"
)

// An entry is the commands that share one log write.
type entry struct {
	commands  []byte
	committed chan struct{}
}

// apply puts a command into the draft and the log, unless the draft rejects it.
func (l *Leader) apply(command state.Command) error {
	effects, err := l.draft.Apply(command)
	if err != nil {
		return err
	}
	l.enqueue(state.EncodeCommand(command))
	l.observe(effects)
	return nil
}

// propose applies a command that is of no matter if it is stale, and reports
// whether it took effect. A tracker's repeated report makes such a one.
func (l *Leader) propose(command state.Command) bool {
	err := l.apply(command)
	if err != nil && !errors.Is(err, state.ErrStale) {
		l.options.Log.WithError(err).Errorf("the state rejected a %T", command)
	}
	return err == nil
}

func (l *Leader) enqueue(command []byte) {
	if len(l.queue) == 0 || len(l.latest.commands)+len(command) > state.MaxEntrySize {
		l.latest = &entry{committed: make(chan struct{})}
		l.queue = append(l.queue, l.latest)
	}
	l.latest.commands = append(l.latest.commands, command...)
	select {
	case l.queued <- struct{}{}:
	default:
	}
}

// flush appends what is queued. Entries go one at a time, so that none can be
// committed without the one before it; the next fills up meanwhile.
func (l *Leader) flush(ctx context.Context) error {
	l.mu.Lock()
	queue := l.queue
	l.queue = nil
	l.mu.Unlock()
	for _, e := range queue {
		if err := l.term.Append(ctx, e.commands); err != nil {
			return err
		}
		close(e.committed)
	}
	return nil
}

// observe brings all that the leader keeps beside the draft up to date with it.
func (l *Leader) observe(effects state.Effects) {
	l.assigner.Observe(effects)
	if effects.Lost != nil {
		l.dismiss(effects.Lost)
	}
	if effects.Joined != nil {
		l.admit(effects.Joined)
	}
	for _, name := range effects.Killed {
		l.release(l.sessions[name])
	}
	for _, job := range effects.Changed {
		if w := l.watches[job.Spec.ID]; w != nil {
			w.outputs.set(len(job.Outputs))
			w.failures.set(len(job.Failures))
		}
	}
	if effects.Retired != nil {
		l.retire(effects.Retired.Status)
	}
}
