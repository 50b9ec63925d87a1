package dispatch

import (
	"maps"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// Drain takes a tracker out of service, or puts it back. It need not be running.
func (d *Dispatcher) Drain(drain rpc.Drain) error {
	name := drain.Tracker
	tracker := d.draft.Trackers[name]
	if tracker == nil && len(d.draft.Departed[name]) == 0 {
		return rpc.Errorf(rpc.NotFound, "no TaskTracker called %q has ever joined; `howdah admin status` lists them", name)
	}
	if drain.Undo && tracker != nil && tracker.Leave == state.Excluded && !d.draft.Drained[name] {
		return rpc.Errorf(rpc.Refused, "%s is not drained, but ruled out by the hosts files; change them, and run `howdah mradmin -refreshNodes`", name)
	}
	if d.propose(&state.Drain{Drain: drain}) && tracker != nil {
		d.reviewLeave(tracker)
	}
	return nil
}

// ListHosts decommissions the trackers that the lists do not admit, and no others.
func (d *Dispatcher) ListHosts(lists conf.HostLists) (report rpc.NodesReport) {
	d.propose(&state.ListHosts{Lists: lists})
	d.reviewLeaves()
	matched := map[string]bool{}
	for name, tracker := range d.draft.Trackers {
		if tracker.Leave == state.Excluded {
			report.Excluded = append(report.Excluded, name)
			for _, alias := range tracker.Daemon().Aliases() {
				matched[alias] = true
			}
		}
	}
	slices.Sort(report.Excluded)
	report.Unmatched = slices.DeleteFunc(slices.Clone(lists.Exclude), func(entry string) bool { return matched[entry] })
	return report
}

func (d *Dispatcher) reviewLeaves() {
	for _, name := range slices.Sorted(maps.Keys(d.draft.Trackers)) {
		d.reviewLeave(d.draft.Trackers[name])
	}
}

func (d *Dispatcher) reviewLeave(tracker *state.Tracker) {
	standing := tracker.Standing
	if standing.Leave = d.draft.LeaveOf(tracker); standing == tracker.Standing {
		return
	}
	d.propose(&state.Bench{Name: tracker.Name, Standing: standing})
	d.options.Log.Infof("%s is %s", tracker.Name, leaveWords[standing.Leave].needed)
}

var leaveWords = [...]struct{ needed, free string }{
	state.OnDuty:   {needed: "back in service"},
	state.Drained:  {rpc.Draining, rpc.Drained},
	state.Excluded: {rpc.Decommissioning, rpc.Decommissioned},
}

func (d *Dispatcher) describeLeave(tracker *state.Tracker, status *rpc.TaskTrackerStatus) {
	if tracker.Leave == state.OnDuty {
		return
	}
	var jobs []string
	status.Leave = leaveWords[tracker.Leave].free
	for _, id := range d.draft.NeededBy(tracker) {
		status.Leave, jobs = leaveWords[tracker.Leave].needed, append(jobs, id.String())
	}
	status.NeededBy = strings.Join(jobs, ", ")
}
