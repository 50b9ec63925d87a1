package tasktracker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"howdah/rpc"
)

const (
	// retryPause is the wait after a call that found no leader.
	retryPause = 100 * time.Millisecond
	// A deposed leader steps down within an election timeout. One of an older term
	// that answers for longer than this leads a cluster that was started afresh.
	stalePatience = 10 * time.Second
)

var errOlderTerm = errors.New("the leader that answered is of an older term than one before it")

// live runs one incarnation, until ctx ends or the leader disowns it.
func (t *Tracker) live(ctx context.Context) error {
	t.mu.Lock()
	t.info.Incarnation = rand.Uint64()
	t.lives++
	t.mu.Unlock()

	joined, trouble, troubleSince := false, "", time.Time{}
	for ctx.Err() == nil {
		call, interrupt := context.WithCancel(ctx)
		heartbeat := t.report(interrupt)
		heartbeat.Joining = !joined
		reply, err := rpc.SendHeartbeat.Call(call, t.leader, heartbeat)
		interrupted := err != nil && call.Err() != nil
		interrupt()
		if err == nil {
			err = t.admitTerm(reply.Term)
		}

		if !interrupted {
			t.inTouch.Store(err == nil && !reply.Reinitialise)
		}
		switch {
		case interrupted:
		case rpc.CodeOf(err) == rpc.Refused && !joined:
			return fmt.Errorf("cannot join the cluster: %w", err)
		case rpc.IsDenied(err):
			return err
		case err != nil:
			if err.Error() != trouble {
				trouble, troubleSince = err.Error(), time.Now()
				t.log.WithError(err).Warn("cannot reach a leader; tasks run on meanwhile")
			}
			if errors.Is(err, errOlderTerm) && time.Since(troubleSince) > stalePatience {
				t.log.Warn("the JobTrackers have lost their state; dropping all work and joining anew")
				t.forgetTerm()
				return nil
			}
			_ = rpc.Pause(ctx, retryPause) // the loop checks ctx
		case reply.Reinitialise:
			t.log.Warn("the leader has given this tracker up; dropping its work and joining anew")
			return nil
		default:
			if !joined || trouble != "" {
				t.log.WithField("term", reply.Term).Info("in touch with the leader")
			}
			joined, trouble = true, ""
			t.keeper.hear(reply.Revocations)
			t.obey(ctx, heartbeat, reply)
			t.awaitBatch(ctx)
			t.rest(ctx, reply.Rest)
		}
	}
	return nil
}

// report describes the tracker. News from now on calls interrupt, unless the
// heartbeat has a result and so will be answered at once: a busy tracker would
// otherwise hang up on every reply, and never hear its orders.
func (t *Tracker) report(interrupt context.CancelFunc) rpc.Heartbeat {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.interrupt = interrupt
	t.sequence++
	t.untold = 0
	t.returnOverdue()
	heartbeat := rpc.Heartbeat{Tracker: t.info, Sequence: t.sequence, Unhealthy: t.unhealthy()}
	for _, a := range t.attempts {
		heartbeat.Attempts = append(heartbeat.Attempts, a.report)
	}
	if heartbeat.HasResult() {
		t.interrupt = func() {}
	}
	for id := range t.jobs {
		heartbeat.Jobs = append(heartbeat.Jobs, id)
	}
	return heartbeat
}

// hurry sends a heartbeat now.
func (t *Tracker) hurry() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.interrupt()
}

func (t *Tracker) admitTerm(term uint64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if term < t.term {
		return errOlderTerm
	}
	t.term = term
	return nil
}

func (t *Tracker) forgetTerm() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.term = 0
}

func (t *Tracker) newestTerm() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.term
}

func (t *Tracker) obey(ctx context.Context, heartbeat rpc.Heartbeat, reply rpc.HeartbeatReply) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, reported := range heartbeat.Attempts {
		if reported.State.Finished() {
			delete(t.attempts, reported.ID)
		}
	}
	for _, id := range reply.KillAttempts {
		if a, ok := t.attempts[id]; ok {
			a.stop()
		}
	}
	for _, id := range reply.KillJobs {
		t.purge(id, true)
	}
	t.startQueued()
	for _, launch := range reply.Launch {
		if _, known := t.attempts[launch.Attempt]; !known {
			t.launch(ctx, launch)
		}
	}
}
