package state

import (
	"slices"

	"howdah/rpc"
)

const (
	// SlotKinds is how many kinds of slot there are.
	SlotKinds = rpc.ReduceTask + 1

	// MaxStrikes is how many of its latest strikes a tracker keeps.
	MaxStrikes = 100

	maxSlots    = 4096
	maxMemoryMB = 1 << 30
	maxDeparted = 8 // a late heartbeat is not delayed through more restarts than this
)

// Slots counts map and reduce slots, by kind.
type Slots [SlotKinds]int

// Fits reports whether a kind of task can run in a kind of slot.
func Fits(task, slot rpc.TaskKind) bool {
	return slot < SlotKinds && (task == slot || task >= SlotKinds)
}

// A Tracker is an incarnation of a TaskTracker that has joined and is not lost.
type Tracker struct {
	Name string
	Info rpc.TrackerInfo
	// Sequence is that of the latest heartbeat to be answered with a launch. It
	// lets even a new leader recognise a heartbeat from before then.
	Sequence uint64
	// Attempts has those that have not ended, in the order of their launch.
	Attempts []rpc.AttemptID
	// Busy counts the slots that Attempts take.
	Busy Slots
	// Queued counts those among Attempts that take none yet.
	Queued int

	// Strikes has the times at which jobs that shunned it went on to succeed.
	Strikes []Time
	Standing
}

// A Standing has the reasons why a tracker gets no new task: its own, and the cluster's.
type Standing struct {
	Unhealthy, Blacklisted string
	Leave                  Leave
}

// Usable reports whether there is no such reason.
func (s Standing) Usable() bool { return s == Standing{} }

// Slots returns how many slots the tracker has.
func (t *Tracker) Slots() Slots {
	return Slots{rpc.MapTask: t.Info.MapSlots, rpc.ReduceTask: t.Info.ReduceSlots}
}

func (t *Tracker) clone() *Tracker {
	clone := *t
	clone.Attempts = slices.Clone(t.Attempts)
	clone.Strikes = slices.Clone(t.Strikes)
	return &clone
}

// Tracker returns nil unless that very incarnation is the live one.
func (s *State) Tracker(name string, incarnation uint64) *Tracker {
	if tracker := s.Trackers[name]; tracker != nil && tracker.Info.Incarnation == incarnation {
		return tracker
	}
	return nil
}

// Join admits a new incarnation of a tracker, and loses the one before it.
type Join struct {
	Name string
	Info rpc.TrackerInfo
}

func (c *Join) apply(s *State) error {
	info := c.Info
	switch {
	case !within(info.MapSlots, 0, maxSlots) || !within(info.ReduceSlots, 0, maxSlots):
		return rpc.Errorf(rpc.Refused, "%s has %d map and %d reduce slots; a TaskTracker has from 0 to %d of each",
			c.Name, info.MapSlots, info.ReduceSlots, maxSlots)
	case !within(info.MemoryMB, 0, maxMemoryMB):
		return rpc.Errorf(rpc.Refused, "%s has %d MiB for tasks; a TaskTracker has from 0 to %d", c.Name, info.MemoryMB, maxMemoryMB)
	case longest(info.Address, info.Location.Host, info.Location.Rack, string(info.Platform)) > maxPlaceSize:
		return rpc.Errorf(rpc.Refused, "the address, host, rack or platform of %s is longer than %d bytes", c.Name, maxPlaceSize)
	case s.Tracker(c.Name, info.Incarnation) != nil || slices.Contains(s.Departed[c.Name], info.Incarnation):
		return ErrStale
	}
	if earlier := s.Trackers[c.Name]; earlier != nil {
		s.lose(earlier)
	}
	s.Trackers[c.Name] = &Tracker{Name: c.Name, Info: info}
	s.effects.Joined = s.Trackers[c.Name]
	s.effects.Joined.Leave = s.LeaveOf(s.effects.Joined)
	return nil
}

// Bench changes a tracker's standing.
type Bench struct {
	Name     string
	Standing Standing
}

func (c *Bench) apply(s *State) error {
	tracker := s.Trackers[c.Name]
	if tracker == nil || tracker.Standing == c.Standing {
		return ErrStale
	}
	tracker.Standing = c.Standing
	s.effects.Benched = tracker
	return nil
}

// LoseTracker gives up on a tracker, with its attempts and its maps' output.
type LoseTracker struct {
	Name        string
	Incarnation uint64
}

func (c *LoseTracker) apply(s *State) error {
	tracker := s.Tracker(c.Name, c.Incarnation)
	if tracker == nil {
		return ErrStale
	}
	s.lose(tracker)
	return nil
}

func (s *State) lose(tracker *Tracker) {
	affected := map[rpc.JobID]bool{}
	for _, id := range slices.Clone(tracker.Attempts) {
		s.discard(s.Jobs[id.Task.Job], id, "its tracker was lost")
		affected[id.Task.Job] = true
	}
	for _, job := range s.LiveJobs() {
		if affected[job.Spec.ID] || len(job.OutputsOn[tracker.Name]) > 0 {
			s.reopenMaps(job, tracker.Name)
			s.touch(job)
		}
	}
	delete(s.Trackers, tracker.Name)
	s.Departed[tracker.Name] = appendLatest(s.Departed[tracker.Name], tracker.Info.Incarnation, maxDeparted)
	s.effects.Lost = tracker
}
