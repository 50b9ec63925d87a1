package dispatch

import (
	"maps"
	"slices"
	"time"

	"howdah/jobtracker/scheduler"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

const (
	longestTick = 250 * time.Millisecond
	// rollCallsPerExpiry is how often every tracker is looked at.
	rollCallsPerExpiry = 10
)

// TickInterval returns how often the host must call Tick, or 0 if it need not.
func (o Options) TickInterval() time.Duration {
	return min(o.TrackerExpiry/rollCallsPerExpiry, longestTick)
}

// Tick makes the decisions that the passing of time calls for.
func (d *Dispatcher) Tick() {
	now, expiry := d.host.Now(), d.options.TrackerExpiry
	if gap := now.Sub(d.lastTick); gap > d.lull() {
		// The leader has stalled, so the silence was its own. A little of it still
		// counts, or one that keeps stalling would never miss a dead tracker.
		d.excuse(gap-expiry/rollCallsPerExpiry, now)
	}
	d.lastTick = now

	if now.Sub(d.lastRollCall) >= expiry/rollCallsPerExpiry {
		d.lastRollCall = now
		names := slices.Sorted(maps.Keys(d.sessions))
		d.reviewBlacklist(slices.DeleteFunc(names, d.loseIfSilent))
		d.abandonIfDeserted()
		d.failUnwelcome()
	}
	for _, id := range d.assigner.Review(now, func(id rpc.AttemptID) scheduler.Reading { return d.activityOf(id).Reading }) {
		if d.propose(&state.Stop{AttemptStop: rpc.AttemptStop{ID: id}}) {
			d.options.Log.WithField("attempt", id).Info("killed, to give its slot to a task with a better claim")
		}
	}
}

// excuse takes a span off every silence.
func (d *Dispatcher) excuse(span time.Duration, now time.Time) {
	shorten := func(since time.Time) time.Time { return since.Add(min(span, now.Sub(since))) }
	d.staffed = shorten(d.staffed)
	for _, s := range d.sessions {
		s.silentSince, s.listening = shorten(s.silentSince), now
	}
}

// lull is longer than any gap between ticks, or between trackers that are being let in.
func (d *Dispatcher) lull() time.Duration { return d.options.TrackerExpiry / 3 }

func (d *Dispatcher) crowd() rpc.Crowd { return rpc.Crowd(len(d.sessions)) }

// expiry allows for a tracker that rests, or waits its turn to call again.
func (d *Dispatcher) expiry() time.Duration { return d.options.TrackerExpiry + d.crowd().Spread() }

func (d *Dispatcher) expired(since time.Time) bool {
	return d.options.TrackerExpiry > 0 && d.host.Now().Sub(since) >= d.expiry()
}

func (d *Dispatcher) loseIfSilent(name string) bool {
	s := d.sessions[name]
	// While others still come over, it may be waiting its turn for a handshake.
	awaited := !s.heard && d.host.Now().Sub(d.lastComer) < d.lull()
	if s.calls > 0 || awaited || !d.expired(s.silentSince) {
		return false
	}
	d.options.Log.Warnf("%s is lost: it has been silent for %v", name, d.expiry())
	return d.propose(&state.LoseTracker{Name: name, Incarnation: s.tracker.Info.Incarnation})
}

// abandonIfDeserted lets killed and failed jobs end in a cluster that has had no
// usable tracker for a whole expiry interval.
func (d *Dispatcher) abandonIfDeserted() {
	if d.assigner.Usable() > 0 {
		d.staffed = d.host.Now()
	} else if d.expired(d.staffed) {
		for _, job := range d.draft.LiveJobs() {
			d.propose(&state.Abandon{Job: job.Spec.ID})
		}
	}
}
