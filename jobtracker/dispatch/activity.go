package dispatch

import (
	"cmp"
	"slices"
	"sort"

	"howdah/jobtracker/scheduler"
	"howdah/rpc"
)

// An activity is an attempt that holds a slot, as its tracker reports it.
type activity struct {
	id rpc.AttemptID
	scheduler.Reading
	slot   rpc.TaskKind
	width  int
	status string
}

// activities are one tracker's, in the order of byIndex. Each heartbeat finds them
// gone from the processor's cache, and a map would be fetched a piece at a time.
type activities []activity

func byIndex(a, b *rpc.AttemptID) int {
	if a.Task.Index != b.Task.Index {
		return cmp.Compare(a.Task.Index, b.Task.Index)
	}
	return cmp.Or(a.Task.Job.Compare(b.Task.Job), a.Compare(*b))
}

func (all activities) find(id rpc.AttemptID) (int, bool) {
	return sort.Find(len(all), func(i int) int { return byIndex(&id, &all[i].id) })
}

func (all activities) has(id rpc.AttemptID) bool {
	_, found := all.find(id)
	return found
}

// of returns the zero activity for an attempt that was not reported.
func (all activities) of(id rpc.AttemptID) activity {
	if i, found := all.find(id); found {
		return all[i]
	}
	return activity{}
}

// follow brings a session's activities up to date with a heartbeat's reports.
func (d *Dispatcher) follow(s *session, reports []rpc.AttemptReport) {
	now, fresh := d.host.Now(), d.spare[:0]
	for i := range reports {
		if report := &reports[i]; !report.State.Finished() {
			reading := s.active.of(report.ID).Reading
			if progress := fraction(report.Progress); progress != reading.Progress {
				reading = scheduler.Reading{Progress: progress, Since: now}
			}
			fresh = append(fresh, activity{report.ID, reading, report.Slot, max(report.Width, 1), rpc.Truncate(report.Status, rpc.MaxStatusSize)})
		}
	}
	slices.SortFunc(fresh, func(a, b activity) int { return byIndex(&a.id, &b.id) })
	s.active, d.spare = append(s.active[:0], fresh...), fresh
}

// fraction forces a task's progress into its range, and takes NaN for 0.
func fraction(progress float64) float64 {
	if progress > 0 {
		return min(progress, 1)
	}
	return 0
}

// activityOf returns what was last heard of an attempt that has not ended.
func (d *Dispatcher) activityOf(id rpc.AttemptID) activity {
	attempt, _ := d.draft.Attempt(id)
	s := d.sessions[attempt.Tracker]
	heard := s.active.of(id)
	heard.Lag = s.crowd.Rest() + s.crowd.Park()
	if heard.Since.Before(s.listening) {
		heard.Since = s.listening
	}
	return heard
}
