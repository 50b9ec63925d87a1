package scheduler

import (
	"cmp"
	"slices"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A queue is a set of task indexes that gives out the least first. It is kept in
// descending order, so that the work is at the slice's end: tasks leave there,
// and one that returns is seldom greater than those that have yet to run.
type queue []int32

func (q *queue) add(index int) {
	if last := len(*q) - 1; last < 0 || int((*q)[last]) > index {
		*q = append(*q, int32(index))
		return
	}
	i, present := slices.BinarySearchFunc(*q, int32(index), func(a, b int32) int { return cmp.Compare(b, a) })
	if !present {
		*q = slices.Insert(*q, i, int32(index))
	}
}

// take removes and returns the least index that suits. Lesser ones stay.
func (q *queue) take(suits func(index int) bool) (int, bool) {
	for i, index := range slices.Backward(*q) {
		if suits(int(index)) {
			*q = slices.Delete(*q, i, i+1)
			return int(index), true
		}
	}
	return 0, false
}

// pop removes indexes until it finds one that is still valid. A nil queue is empty.
func (q *queue) pop(valid func(index int) bool) (int, bool) {
	for q != nil && len(*q) > 0 {
		last := len(*q) - 1
		index := int((*q)[last])
		*q = (*q)[:last]
		if valid(index) {
			return index, true
		}
	}
	return 0, false
}

// A backlog indexes one job's waiting tasks of one kind.
type backlog struct {
	job  *state.Job
	kind rpc.TaskKind

	// retries has exactly the waiting tasks that have failed before.
	retries queue
	// anywhere has the others that have no location, and located the rest.
	anywhere, located queue
	// byHost and byRack index located. A map that leaves one queue stays in the
	// others until it comes to their head, and is dropped then.
	byHost, byRack map[string]*queue
}

func newBacklog(job *state.Job, kind rpc.TaskKind) *backlog {
	b := &backlog{job: job, kind: kind, byHost: map[string]*queue{}, byRack: map[string]*queue{}}
	for index, task := range slices.Backward(job.Tasks[kind]) {
		if task.State == state.Waiting {
			b.add(index)
		}
	}
	return b
}

func (b *backlog) add(index int) {
	placement := &b.job.Placement
	switch {
	case len(b.failedOn(index)) > 0:
		b.retries.add(index)
	case b.kind != rpc.MapTask || len(placement.Of(index)) == 0:
		b.anywhere.add(index)
	default:
		b.located.add(index)
		for _, i := range placement.Of(index) {
			addUnder(b.byHost, placement.Places[i].Host, index)
			addUnder(b.byRack, placement.Places[i].Rack, index)
		}
	}
}

func addUnder(queues map[string]*queue, name string, index int) {
	if name == "" {
		return
	}
	q := queues[name]
	if q == nil {
		q = new(queue)
		queues[name] = q
	}
	q.add(index)
}

func (b *backlog) failedOn(index int) []string { return b.job.FailedOn[b.job.TaskID(b.kind, index)] }

// takeNearest returns the task nearest to a tracker that has never failed.
func (b *backlog) takeNearest(to rpc.Location) (int, bool) {
	valid := func(index int) bool {
		return b.job.Tasks[b.kind][index].State == state.Waiting && len(b.failedOn(index)) == 0
	}
	for _, q := range []*queue{b.byHost[to.Host], &b.anywhere, b.byRack[to.Rack], &b.located} {
		if index, ok := q.pop(valid); ok {
			return index, true
		}
	}
	return 0, false
}
