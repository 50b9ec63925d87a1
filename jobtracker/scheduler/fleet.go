package scheduler

import (
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A fleet sums up the trackers that may get tasks.
type fleet struct {
	usable map[string]*state.Tracker
	// These count those trackers.
	hosts, racks map[string]int
	classes      map[class]int
	// These are by kind of task.
	slots    [state.TaskKinds]int // that the kind fits
	trackers [state.TaskKinds]int // that have such a slot
}

// A class is all that tells trackers apart when a job asks which could run it.
type class struct {
	state.Size
	users rpc.Admission
}

func classOf(tracker *state.Tracker) class { return class{tracker.Size(), tracker.Info.Users} }

func (c class) takes(job *state.Job, kind rpc.TaskKind) bool {
	return c.Takes(&job.Spec, kind) && c.users.Admits(job.User)
}

func newFleet() fleet {
	return fleet{usable: map[string]*state.Tracker{}, hosts: map[string]int{}, racks: map[string]int{}, classes: map[class]int{}}
}

// Usable counts the trackers that may get tasks.
func (f *fleet) Usable() int { return len(f.usable) }

// recount brings the sums up to date with the tracker of a name, which may be nil.
func (f *fleet) recount(name string, now *state.Tracker) {
	if was := f.usable[name]; was != nil {
		f.count(was, -1)
		delete(f.usable, name)
	}
	if now != nil && now.Usable() {
		f.count(now, +1)
		f.usable[name] = now
	}
}

func (f *fleet) count(tracker *state.Tracker, sign int) {
	addTo(f.hosts, tracker.Info.Location.Host, sign)
	addTo(f.racks, tracker.Info.Location.Rack, sign)
	addTo(f.classes, classOf(tracker), sign)
	for kind := range state.TaskKinds {
		if slots := slotsFor(tracker, kind); slots > 0 {
			f.slots[kind] += sign * slots
			f.trackers[kind] += sign
		}
	}
}

func addTo[K comparable](counts map[K]int, key K, n int) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}

func slotsFor(tracker *state.Tracker, kind rpc.TaskKind) (sum int) {
	for slot := range state.SlotKinds {
		if state.Fits(kind, slot) {
			sum += tracker.Slots()[slot]
		}
	}
	return sum
}

// able counts the trackers that are open to, and large enough for, a job's tasks of a kind.
func (f *fleet) able(job *state.Job, kind rpc.TaskKind) (count int) {
	for class, trackers := range f.classes {
		if class.takes(job, kind) {
			count += trackers
		}
	}
	for name := range job.Declines {
		if tracker := f.usable[name]; tracker != nil && job.DeclinedBy(tracker) && classOf(tracker).takes(job, kind) {
			count--
		}
	}
	return count
}

// outsized reports whether a job's tasks of a kind are too large for some tracker,
// or not taken by it.
func (f *fleet) outsized(job *state.Job, kind rpc.TaskKind) bool {
	mayBe := asksForSize(job, kind) || len(f.classes) > 1 || len(job.Declines) > 0
	return mayBe && f.able(job, kind) < f.trackers[kind]
}

// narrowest returns the fewest slots that a job's task takes, or 1 if it fits nowhere.
func (f *fleet) narrowest(job *state.Job, kind rpc.TaskKind) (least int) {
	if !asksForSize(job, kind) {
		return 1
	}
	for class := range f.classes {
		if width := class.Width(&job.Spec, kind, kind); width > 0 && (least == 0 || width < least) {
			least = width
		}
	}
	return max(least, 1)
}

func asksForSize(job *state.Job, kind rpc.TaskKind) bool {
	return kind < state.SlotKinds && (job.Spec.Rules[kind].Cores > 1 || job.Spec.Rules[kind].MemoryMB > 0)
}

// hasOthers reports whether a tracker that is not named could run a job's tasks of a kind.
func (f *fleet) hasOthers(job *state.Job, kind rpc.TaskKind, names []string) bool {
	able, named := f.able(job, kind), 0
	if len(names) < able {
		return true
	}
	for i, name := range names {
		if tracker := f.usable[name]; tracker != nil && job.MayRunOn(tracker) && tracker.Size().Takes(&job.Spec, kind) && slices.Index(names, name) == i {
			named++
		}
	}
	return named < able
}
