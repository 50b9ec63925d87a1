package state

import (
	"slices"

	"howdah/rpc"
)

// An Attempt is a run of a task that was launched and has not ended.
type Attempt struct {
	Tracker string
	Slot    rpc.TaskKind
	Width   int // how many such slots it takes; 0 while it is queued
	Started Time
	// Locality is Unlocated for all but maps.
	Locality Locality
	// Backup marks one that was launched beside a slow attempt of its task.
	Backup bool
	// Stopping marks a setup attempt that was killed. Any other kind ends as soon
	// as it is killed, since nothing waits for its process to go.
	Stopping bool
}

// Attempt returns an attempt, if it has not ended.
func (s *State) Attempt(id rpc.AttemptID) (Attempt, bool) {
	job := s.Jobs[id.Task.Job]
	if job == nil {
		return Attempt{}, false
	}
	attempt, ok := job.Attempts[id]
	return attempt, ok
}

// Launch starts the next attempt of a waiting task, or a backup of a running one.
type Launch struct {
	Attempt rpc.AttemptID
	Tracker string
	Slot    rpc.TaskKind
	// Sequence is that of the heartbeat which this answers.
	Sequence uint64
	// Queued has a map wait on its tracker for the slot of another of its job's.
	Queued bool
}

func (c *Launch) apply(s *State) error {
	id := c.Attempt.Task
	job, task := s.find(id)
	tracker := s.Trackers[c.Tracker]
	if job == nil || tracker == nil || !job.Ready(id.Kind) || c.Attempt.Try != int(task.Tries) {
		return ErrStale
	}
	backup := job.MayBackUp(id)
	// A map that must run again may borrow a slot from the reduces that wait for it.
	borrows := id.Kind == rpc.MapTask && task.HasWon && c.Slot == rpc.ReduceTask
	if task.State != Waiting && !backup || !tracker.Usable() || !job.MayRunOn(tracker) || !Fits(id.Kind, c.Slot) && !borrows {
		return ErrStale
	}
	width := tracker.Size().Width(&job.Spec, id.Kind, c.Slot)
	switch {
	case c.Queued && !backup && id.Kind == rpc.MapTask && c.Slot == rpc.MapTask && job.Fills(tracker):
		width = 0
		tracker.Queued++
	case c.Queued || width == 0 || tracker.Busy[c.Slot]+width > tracker.Slots()[c.Slot]:
		return ErrStale
	}
	task.Tries++
	task.Running++
	s.move(job, id, Running)
	locality := Unlocated
	if id.Kind == rpc.MapTask {
		locality = job.Locality(id.Index, tracker.Info.Location)
		job.tallyLocality(locality)
	}
	job.Attempts[c.Attempt] = Attempt{Tracker: tracker.Name, Slot: c.Slot, Width: width, Started: s.Now, Locality: locality, Backup: backup}
	tracker.Attempts = append(tracker.Attempts, c.Attempt)
	tracker.Busy[c.Slot] += width
	job.Held[id.Kind] += width
	tracker.Sequence = max(tracker.Sequence, c.Sequence)
	job.tally(launchedMaps, id.Kind)
	if backup {
		job.tally(backupMaps, id.Kind)
	}
	s.touch(job)
	return nil
}

// LaunchOrder returns what a tracker must be told to start an attempt that has not ended.
func (j *Job) LaunchOrder(id rpc.AttemptID) rpc.Launch {
	order := rpc.Launch{Attempt: id, Slot: j.Attempts[id].Slot, Width: j.Attempts[id].Width, Maps: j.Spec.Maps, Limits: j.limits(id.Task.Kind)}
	if j.Phase == Committing {
		order.LastTry = j.failures(id.Task)+1 >= choreAttempts
		order.Commit, order.Winners = true, slices.Grow(order.Winners, len(j.Tasks[j.writers()]))
		for kind := range SlotKinds {
			for index, task := range j.Tasks[kind] {
				if task.Wrote {
					order.Winners = append(order.Winners, rpc.Winner{Kind: kind, Index: index, Try: int(task.Winner)})
				}
			}
		}
	}
	return order
}

// Brief returns what a tracker must be told with its first attempt of the job.
func (j *Job) Brief() *rpc.JobBrief {
	return &rpc.JobBrief{User: j.User, Files: j.Spec.Files, Secrets: j.Spec.Secrets}
}

func (j *Job) limits(kind rpc.TaskKind) rpc.Limits {
	limits := rpc.Limits{Timeout: j.Spec.TaskTimeout, MemoryMB: rpc.DefaultMemoryMB}
	if kind < SlotKinds && j.Spec.Rules[kind].MemoryMB >= 0 {
		limits.MemoryMB = j.Spec.Rules[kind].MemoryMB
	}
	return limits
}
