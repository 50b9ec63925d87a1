// Package dispatch makes a leading JobTracker's decisions. It turns what users and
// TaskTrackers say, and the passing of time, into commands for the log.
//
// A Dispatcher decides on a draft, which is its own copy of the state that runs
// ahead of the log. A command is applied to the draft at once, so the next
// decision sees it. Its host must tell nobody of a decision, or of anything read
// from the draft, until every command so far is committed.
//
// Like the state, it has no goroutine, lock or I/O, and its clock is given to it.
// So the same calls at the same times lead to the same decisions, and a simulator
// can stand in for the network, Raft and time. Progress and liveness are kept
// here alone, and never logged.
package dispatch

import (
	"container/list"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/jobtracker/scheduler"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// Options are the settings of a Dispatcher.
type Options struct {
	RetainedJobs int
	Sharing      conf.Sharing
	// Embedded says that the first tracker to join is the only one there will be.
	Embedded bool
	// TrackerExpiry is how long a tracker may be silent, or leave a launch
	// unreported. With 0 there is no limit.
	TrackerExpiry time.Duration
	// A tracker is blacklisted while MaxStrikes jobs have shunned it within the
	// StrikeWindow, and then succeeded. With 0 it never is.
	MaxStrikes   int
	StrikeWindow time.Duration
	Log          logrus.FieldLogger
}

// A Host is the world around a Dispatcher. It must not call back.
type Host interface {
	Now() time.Time
	// Decided takes each command that the draft accepted, in order, for the log.
	Decided(command state.Command, effects state.Effects)
}

// A Dispatcher serves one term. It is not safe for concurrent use.
type Dispatcher struct {
	options  Options
	host     Host
	draft    *state.State
	assigner *scheduler.Assigner

	sessions map[string]*session
	// idle has the sessions whose parked heartbeat has a free slot of each kind,
	// the longest waiting first.
	idle [state.SlotKinds]list.List
	// byHost has the sessions of each host's trackers.
	byHost map[string][]*session
	// holders names the trackers that have reported files of each live job.
	holders map[rpc.JobID]map[string]bool
	// unlocated has, for each large new job, the pages that are yet to be logged.
	unlocated [][]*state.Locate
	// spare is room in which to sort a heartbeat's activities.
	spare activities

	lastTick, lastRollCall time.Time
	// lastComer is when a tracker last came over from an earlier leader.
	lastComer time.Time
	// staffed is when a tracker was last known to be usable.
	staffed time.Time
}

// New returns a Dispatcher that takes over a copy of the committed state.
func New(o Options, host Host, draft *state.State) *Dispatcher {
	now := host.Now()
	d := &Dispatcher{
		options: o, host: host, draft: draft, assigner: scheduler.NewAssigner(draft, o.Sharing),
		sessions: map[string]*session{}, byHost: map[string][]*session{}, holders: map[rpc.JobID]map[string]bool{},
		lastTick: now, lastRollCall: now, staffed: now,
	}
	for _, name := range slices.Sorted(maps.Keys(draft.Trackers)) {
		d.admit(draft.Trackers[name])
	}
	d.propose(&state.Retain{Jobs: o.RetainedJobs})
	d.reviewLeaves() // which the last leader may not have finished
	return d
}

// Draft returns the state with every decision so far. It is only to be read.
func (d *Dispatcher) Draft() *state.State { return d.draft }

// Settle offers any new work to the trackers that wait for some. The host calls it
// after each run of other calls.
func (d *Dispatcher) Settle() {
	if news, hosts := d.assigner.TakeNews(); news {
		d.offerWork(hosts)
	}
}

// Share puts the jobs under other rules.
func (d *Dispatcher) Share(rules conf.Sharing) {
	d.options.Sharing = rules
	d.assigner.Share(rules)
}

// apply puts a command into the draft and the log, unless the draft rejects it.
func (d *Dispatcher) apply(command state.Command) error {
	was, clock := d.draft.Now, &state.Clock{Now: state.TimeOf(d.host.Now())}
	_, sameTime := d.draft.Apply(clock)
	effects, err := d.draft.Apply(command)
	if err != nil {
		_, _ = d.draft.Apply(&state.Clock{Now: was}) // the time alone is not worth a write
		return err
	}
	if sameTime == nil {
		d.host.Decided(clock, state.Effects{})
	}
	d.host.Decided(command, effects)
	d.observe(effects)
	return nil
}

// propose applies a command that is of no matter if it is stale, and reports
// whether it took effect. A tracker's repeated report makes such a one.
func (d *Dispatcher) propose(command state.Command) bool {
	err := d.apply(command)
	if err != nil && !errors.Is(err, state.ErrStale) {
		d.options.Log.WithError(err).Errorf("the state rejected a %T", command)
	}
	return err == nil
}

// observe brings all that is kept beside the draft up to date with it.
func (d *Dispatcher) observe(effects state.Effects) {
	d.assigner.Observe(effects)
	if effects.Lost != nil {
		d.dismiss(effects.Lost)
	}
	if effects.Joined != nil {
		d.admit(effects.Joined)
	}
	for _, name := range effects.Killed {
		d.release(d.sessions[name])
	}
	if effects.Retired != nil {
		d.retire(effects.Retired.Status)
	}
}

func (d *Dispatcher) retire(status rpc.JobStatus) {
	log := d.options.Log.WithField("job", status.ID.String())
	if status.Failure != "" {
		log = log.WithField("cause", status.Failure)
	}
	log.Infof("job %v", status.State)

	// Any others hear of it when their parked heartbeats run out.
	holders := slices.Sorted(maps.Keys(d.holders[status.ID]))
	for _, name := range holders[:min(len(holders), maxWoken)] {
		if s := d.sessions[name]; s != nil {
			d.release(s)
		}
	}
	delete(d.holders, status.ID)
}
