package state

import (
	"encoding/binary"
	"fmt"

	"howdah/rpc"
)

// A TaskState is a stage in a task's life. A Running task goes back to Waiting
// when its last attempt fails or is killed, and a Won task when its output is lost.
type TaskState uint8

// The states. These numbers are stored.
const (
	Waiting TaskState = iota
	Running
	Won
	Failed // for good

	taskStates
)

// A Task is a task in progress. A job may have a million, so what few of them
// need is kept in the Job. It is stored as a part of Tasks.
type Task struct {
	State TaskState
	// Running counts its attempts that have not ended: one, and perhaps a backup.
	Running int8
	// HasWon stays true when a map is reopened, since reduces that have read its
	// output may yet finish the job.
	HasWon bool
	// Wrote says that the winner left files to publish.
	Wrote bool
	// Tries counts the attempts that were launched, so it is the next one's Try.
	Tries int32

	// Winner is the Try of the latest winning attempt, if the task HasWon, and Win
	// its position among the job's Wins.
	Winner int32
	Win    uint64
}

// Tasks are stored as varints, which is many times quicker than reflection.
type Tasks []Task

// MarshalBinary is for MessagePack.
func (all Tasks) MarshalBinary() ([]byte, error) {
	packed := binary.AppendVarint(make([]byte, 0, 10*len(all)), int64(len(all)))
	for _, t := range all {
		for _, number := range [...]int64{int64(t.State), int64(t.Running), bit(t.HasWon), bit(t.Wrote), int64(t.Tries), int64(t.Winner), int64(t.Win)} {
			packed = binary.AppendVarint(packed, number)
		}
	}
	return packed, nil
}

// UnmarshalBinary is the inverse of MarshalBinary.
func (all *Tasks) UnmarshalBinary(packed []byte) error {
	v := varints(packed)
	count := v.next()
	if count < 0 || count > int64(len(packed)) {
		return fmt.Errorf("%d bytes cannot hold %d tasks", len(packed), count)
	}
	*all = make(Tasks, count)
	for i := range *all {
		(*all)[i] = Task{TaskState(v.next()), int8(v.next()), v.next() == 1, v.next() == 1, int32(v.next()), int32(v.next()), uint64(v.next())}
	}
	return nil
}

// TaskID returns the id of one of the job's tasks.
func (j *Job) TaskID(kind rpc.TaskKind, index int) rpc.TaskID {
	return rpc.TaskID{Job: j.Spec.ID, Kind: kind, Index: index}
}

// find returns nil for an id that names no task of a live job.
func (s *State) find(id rpc.TaskID) (*Job, *Task) {
	job := s.Jobs[id.Job]
	if job == nil || id.Kind >= TaskKinds || !within(id.Index, 0, len(job.Tasks[id.Kind])-1) {
		return nil, nil
	}
	return job, job.task(id)
}

func (j *Job) task(id rpc.TaskID) *Task { return &j.Tasks[id.Kind][id.Index] }

// move is the one place where a task changes state, so that the job's counts
// cannot drift from its tasks.
func (s *State) move(job *Job, id rpc.TaskID, to TaskState) {
	task := job.task(id)
	job.Counts[id.Kind][task.State]--
	task.State = to
	job.Counts[id.Kind][to]++
	if id.Kind == rpc.MapTask && job.Settled(rpc.MapTask) {
		job.MapsDone = s.Now
	}
	if to == Waiting && job.mayRun(id.Kind) {
		s.effects.Requeued = append(s.effects.Requeued, id)
	}
}

// mayRun reports whether a task of a kind can be launched now or later.
func (j *Job) mayRun(kind rpc.TaskKind) bool { return kind == rpc.CleanupTask || !j.decided() }

// win makes the attempt that has just ended its task's winner.
func (s *State) win(job *Job, end *End, counters PackedCounters) {
	id := end.Attempt.Task
	s.killTwin(job, id)
	task := job.task(id)
	differs := task.HasWon && job.winOf(task).Digest != end.Digest
	job.disown(task)
	task.HasWon, task.Winner, task.Wrote = true, int32(end.Attempt.Try), end.Wrote
	task.Win = job.Wins.add(Win{Tracker: end.Tracker, Digest: end.Digest, Counters: counters})
	job.Counters.add(counters, +1)
	s.move(job, id, Won)
	if id.Kind == rpc.MapTask && job.Spec.Reduces > 0 {
		job.publish(Output{Map: int32(id.Index), Try: task.Winner}, end.Tracker)
		if differs {
			s.redoReduces(job)
		}
	}
}

// disown takes a task's winner, if it has one, out of the job's results.
func (j *Job) disown(task *Task) {
	if task.HasWon {
		j.Counters.add(j.winOf(task).Counters, -1)
		task.HasWon, task.Wrote = false, false
	}
}

// killTwin kills the attempt that ran beside one which has settled its task.
func (s *State) killTwin(job *Job, id rpc.TaskID) {
	task := job.task(id)
	for try := int(task.Tries) - 1; task.Running > 0; try-- {
		twin := rpc.AttemptID{Task: id, Try: try}
		if attempt, running := job.Attempts[twin]; running {
			s.effects.Killed = append(s.effects.Killed, attempt.Tracker)
			s.release(job, twin, killed("another attempt settled its task"))
		}
	}
}

// requeue has a task wait to run again, unless an attempt of it still runs.
func (s *State) requeue(job *Job, id rpc.TaskID) {
	if job.task(id).Running == 0 {
		s.move(job, id, Waiting)
	}
}
