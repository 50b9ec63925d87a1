package tasktracker

import (
	"context"
	"errors"

	"howdah/rpc"
)

// reduceInputPage keeps a reply far below the cap on messages.
const reduceInputPage = 10_000

var errNoAttempt = errors.New("the child has no such attempt")

// umbilical returns the server that one child talks to. It acts only on the
// attempt that this child was given.
func (t *Tracker) umbilical(p *process) *rpc.Server {
	server := new(rpc.Server)
	rpc.Handle(server, rpc.GetTask, func(ctx context.Context, _ rpc.Peer, result rpc.TaskResult) (rpc.Assignment, error) {
		if p.current.Swap(nil) != nil {
			result.Counters = clipCounters(result.Counters)
			p.results <- result
		}
		select {
		case a := <-p.assigned:
			p.current.Store(a)
			p.tap.Divert(a.logs)
			a.beat()
			t.setStatus(a, "")
			return a.Assignment, nil
		case <-ctx.Done():
			return rpc.Assignment{}, rpc.Errorf(rpc.Unavailable, "there is no more for this child to do")
		}
	})
	rpc.Handle(server, rpc.ReportProgress, func(_ context.Context, _ rpc.Peer, progress rpc.Progress) (rpc.Empty, error) {
		a := p.current.Load()
		if a == nil {
			return rpc.Empty{}, errNoAttempt
		}
		a.beat()
		t.update(a, func(r *rpc.AttemptReport) { r.Progress, r.Status = progress.Fraction, rpc.ClipStatus(progress.Status) })
		return rpc.Empty{}, nil
	})
	rpc.Handle(server, rpc.GetReduceInput, func(ctx context.Context, _ rpc.Peer, _ rpc.Empty) ([]rpc.MapSegment, error) {
		a := p.current.Load()
		if a == nil || a.Attempt.Task.Kind != rpc.ReduceTask {
			return nil, errNoAttempt
		}
		return t.nextInputPage(ctx, a)
	})
	rpc.Handle(server, rpc.GetOwnLog, func(_ context.Context, _ rpc.Peer, name string) ([]byte, error) {
		a := p.current.Load()
		if a == nil {
			return nil, errNoAttempt
		}
		p.tap.Drain()
		return a.logs.Tail(name, rpc.LogPageSize), nil
	})
	return server
}

// clipCounters keeps heartbeats small. What was over a limit is still just over
// it, for the JobTracker to refuse.
func clipCounters(counters rpc.Counters) rpc.Counters {
	clip := func(name string) string { return name[:min(len(name), rpc.MaxCounterNameSize+1)] }
	counters = counters[:min(len(counters), rpc.MaxCounters+1)]
	for i, c := range counters {
		counters[i].Group, counters[i].Name = clip(c.Group), clip(c.Name)
	}
	return counters
}

// nextInputPage runs the shuffle when it is first called for an attempt.
func (t *Tracker) nextInputPage(ctx context.Context, a *attempt) ([]rpc.MapSegment, error) {
	a.input.Lock()
	defer a.input.Unlock()
	if !a.input.fetched {
		segments, err := t.shuffle(ctx, a)
		if err != nil {
			return nil, err
		}
		a.input.fetched, a.input.untold = true, segments
	}
	page := a.input.untold[:min(len(a.input.untold), reduceInputPage)]
	a.input.untold = a.input.untold[len(page):]
	return page, nil
}
