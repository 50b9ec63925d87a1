package state

import (
	"fmt"

	"howdah/rpc"
)

const (
	mapEventsPerPage = 10_000
	// noOutput is the Try in the Output of a map that the job has left out.
	noOutput = -1
)

// An Output is what a winning map attempt left on its tracker's disk.
type Output struct {
	_struct struct{} `codec:",toarray"` //nolint:unused // stored by position: add fields only at the end

	Map, Try int32
}

func (j *Job) publish(output Output, tracker string) {
	j.Outputs = append(j.Outputs, output)
	j.OutputsOn[tracker] = append(j.OutputsOn[tracker], output)
}

// needs reports whether an output is one that the job's reduces are to read.
func (j *Job) needs(output Output) bool {
	task := &j.Tasks[rpc.MapTask][output.Map]
	return j.Phase == Working && j.Spec.Reduces > 0 && task.State == Won && task.Winner == output.Try
}

// MapEvents returns a page of the outputs that a job needs, from a position in
// its Outputs on. The page is empty only if there is no more to tell.
func (s *State) MapEvents(job *Job, from int) rpc.MapEvents {
	page := rpc.MapEvents{Next: from}
	for ; page.Next < len(job.Outputs) && len(page.Events) < mapEventsPerPage; page.Next++ {
		output := job.Outputs[page.Next]
		if id := job.TaskID(rpc.MapTask, int(output.Map)); output.Try == noOutput {
			page.Events = append(page.Events, rpc.MapEvent{Attempt: rpc.AttemptID{Task: id}})
		} else if job.needs(output) {
			page.Events = append(page.Events, rpc.MapEvent{
				Attempt: rpc.AttemptID{Task: id, Try: int(output.Try)},
				Address: s.Trackers[job.winOf(job.task(id)).Tracker].Info.Address,
			})
		}
	}
	return page
}

// LoseOutput reruns a map whose output a running reduce cannot read. It is a
// Mishap, so the rerun avoids that tracker, and output that is always bad ends its job.
type LoseOutput struct {
	Map, Reduce rpc.AttemptID
	// Tracker is where the reduce runs.
	Tracker string
}

func (c *LoseOutput) apply(s *State) error {
	reduce, running := s.Attempt(c.Reduce)
	if !running || reduce.Tracker != c.Tracker || c.Reduce.Task.Kind != rpc.ReduceTask {
		return ErrStale
	}
	job, task := s.find(c.Map.Task)
	if job == nil || c.Map.Task != (rpc.TaskID{Job: c.Reduce.Task.Job, Kind: rpc.MapTask, Index: c.Map.Task.Index}) ||
		task.State != Won || int(task.Winner) != c.Map.Try {
		return ErrStale
	}
	source := job.winOf(task).Tracker
	diagnostic := fmt.Sprintf("%v on %s could not read its output from %s", c.Reduce, c.Tracker, source)
	s.revoke(job, c.Map.Task, failed(diagnostic))
	s.fail(job, rpc.AttemptFailure{Attempt: c.Map, Tracker: source, Diagnostic: diagnostic}, Mishap)
	s.advance(job)
	return nil
}

// reopenMaps reruns the maps whose output went with a tracker.
func (s *State) reopenMaps(job *Job, tracker string) {
	for _, output := range job.OutputsOn[tracker] {
		if job.needs(output) {
			s.reopen(job, job.TaskID(rpc.MapTask, int(output.Map)), "its output went with its tracker")
		}
	}
	delete(job.OutputsOn, tracker)
}

// redoReduces answers a map whose rerun gave other output than its first run.
// Reduces that read different versions could together lose or double a record.
func (s *State) redoReduces(job *Job) {
	const cause = "the output of a map has changed"
	for _, id := range job.AttemptIDs() {
		if id.Task.Kind == rpc.ReduceTask {
			s.kill(job, id, cause)
		}
	}
	for i, task := range job.Tasks[rpc.ReduceTask] {
		if task.State == Won {
			s.reopen(job, job.TaskID(rpc.ReduceTask, i), cause)
			job.disown(&job.Tasks[rpc.ReduceTask][i])
		}
	}
}

// reopen takes a task's win away, through no fault of its own.
func (s *State) reopen(job *Job, id rpc.TaskID, cause string) {
	s.revoke(job, id, killed(cause))
	s.move(job, id, Waiting)
}

// revoke records that a task's winner has come to nothing after all.
func (s *State) revoke(job *Job, id rpc.TaskID, end fate) {
	task := job.task(id)
	s.record(job, rpc.AttemptID{Task: id, Try: int(task.Winner)}, Attempt{Tracker: job.winOf(task).Tracker, Started: s.Now, Locality: Unlocated}, end)
}
