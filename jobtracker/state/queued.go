package state

import "howdah/rpc"

// Fills reports whether each of a tracker's map slots has one of the job's maps.
// Only then may more be queued there, so that they delay no other job's task.
func (j *Job) Fills(tracker *Tracker) bool {
	free := tracker.Info.MapSlots
	for _, id := range tracker.Attempts {
		if attempt := j.Attempts[id]; id.Task.Kind == rpc.MapTask && attempt.Slot == rpc.MapTask && attempt.Width == 1 {
			if free--; free == 0 {
				return true
			}
		}
	}
	return false
}

// passOn gives the slot of a map that has ended to the job's first that is queued
// on the tracker, and reports whether there is one.
func (j *Job) passOn(ended Attempt, tracker *Tracker) bool {
	if ended.Slot != rpc.MapTask || ended.Width != 1 || tracker.Queued == 0 {
		return false
	}
	for _, id := range tracker.Attempts {
		if next, ours := j.Attempts[id]; ours && next.Width == 0 {
			next.Width = 1
			tracker.Queued--
			j.Attempts[id] = next
			return true
		}
	}
	return false
}
