package dispatch

import (
	"cmp"
	"fmt"
	"slices"

	"howdah/jobtracker/state"
)

func (d *Dispatcher) noteHealth(tracker *state.Tracker, unhealthy string) {
	if unhealthy == tracker.Unhealthy {
		return
	}
	if unhealthy == "" {
		d.options.Log.Infof("%s is healthy again", tracker.Name)
	} else {
		d.options.Log.Warnf("%s is unhealthy: %q", tracker.Name, unhealthy)
	}
	standing := tracker.Standing
	standing.Unhealthy = unhealthy
	d.propose(&state.Bench{Name: tracker.Name, Standing: standing})
}

// reviewBlacklist bars the trackers with the most recent strikes, but never more
// than half of the healthy ones. It forgives the others.
func (d *Dispatcher) reviewBlacklist(names []string) {
	var suspects []*state.Tracker
	healthy := 0
	for _, name := range names {
		tracker := d.draft.Trackers[name]
		if tracker.Unhealthy == "" && tracker.Leave == state.OnDuty {
			healthy++
		}
		if len(tracker.Strikes) > 0 {
			suspects = append(suspects, tracker)
		}
	}
	slices.SortStableFunc(suspects, func(a, b *state.Tracker) int { return cmp.Compare(d.recentStrikes(b), d.recentStrikes(a)) })

	o := d.options
	for rank, tracker := range suspects {
		barred := o.MaxStrikes > 0 && d.recentStrikes(tracker) >= o.MaxStrikes && rank < healthy/2
		if barred == (tracker.Blacklisted != "") {
			continue
		}
		standing := state.Standing{Unhealthy: tracker.Unhealthy, Leave: tracker.Leave}
		if barred {
			standing.Blacklisted = fmt.Sprintf("%d jobs within %v succeeded only by shunning it", o.MaxStrikes, o.StrikeWindow)
			o.Log.Warnf("%s is blacklisted: %s; time or a restart forgives it", tracker.Name, standing.Blacklisted)
		} else {
			o.Log.Infof("%s is no longer blacklisted", tracker.Name)
		}
		d.propose(&state.Bench{Name: tracker.Name, Standing: standing})
	}
}

func (d *Dispatcher) recentStrikes(tracker *state.Tracker) (count int) {
	since := state.TimeOf(d.host.Now().Add(-d.options.StrikeWindow))
	for _, strike := range tracker.Strikes {
		if strike > since {
			count++
		}
	}
	return count
}
