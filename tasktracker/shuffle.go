package tasktracker

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"howdah/rpc"
)

const (
	parallelFetches = 4
	// fetchTries is how often a source may fail before its output counts as lost.
	// The tries are about rpc.MaxPark apart.
	fetchTries = 3
)

// A shuffle gathers one reduce's share of every map's output on this machine.
type shuffle struct {
	tracker *Tracker
	attempt *attempt

	mu       sync.Mutex
	segments []rpc.MapSegment // by map
	fetched  []bool
	missing  int
	pending  map[int]*fetch        // announced, and not yet fetched
	lost     map[int]rpc.AttemptID // given up on, until the map has run again
}

type fetch struct {
	rpc.MapEvent
	failures int
}

// shuffle follows a job's map events until it has a reduce's whole input.
func (t *Tracker) shuffle(ctx context.Context, a *attempt) ([]rpc.MapSegment, error) {
	s := &shuffle{
		tracker: t, attempt: a,
		segments: make([]rpc.MapSegment, a.Maps), fetched: make([]bool, a.Maps), missing: a.Maps,
		pending: map[int]*fetch{}, lost: map[int]rpc.AttemptID{},
	}
	for from := 0; s.missing > 0; {
		query := rpc.MapEventQuery{Job: a.job.id, From: from, Term: t.newestTerm()}
		page, err := rpc.GetMapEvents.Call(ctx, t.leader, query)
		if err != nil {
			// If the job is gone, a heartbeat will end this attempt.
			if err := rpc.Pause(ctx, retryPause); err != nil {
				return nil, err
			}
			continue
		}
		from = page.Next
		s.note(page.Events)
		if err := s.fetchPending(ctx); err != nil {
			return nil, err
		}
		s.report()
	}
	return slices.DeleteFunc(s.segments, func(m rpc.MapSegment) bool { return m.Length == 0 }), nil
}

// note takes in new events. A map that was fetched stays so: had its rerun given
// other output, the JobTracker would have killed this attempt.
func (s *shuffle) note(events []rpc.MapEvent) {
	for _, event := range events {
		if index := event.Attempt.Task.Index; !s.fetched[index] {
			s.pending[index] = &fetch{MapEvent: event}
			delete(s.lost, index)
		}
	}
}

// fetchPending tries each pending output once. It fails only through this
// machine's own fault.
func (s *shuffle) fetchPending(ctx context.Context) error {
	bySource := map[string][]rpc.AttemptID{}
	for _, f := range s.pending {
		bySource[f.Address] = append(bySource[f.Address], f.Attempt)
	}
	var fetches errgroup.Group
	fetches.SetLimit(parallelFetches)
	for address, outputs := range bySource {
		if address == s.tracker.info.Address {
			s.takeInPlace(outputs)
		} else {
			fetches.Go(func() error { return s.download(ctx, address, outputs) })
		}
	}
	return fetches.Wait()
}

func (s *shuffle) takeInPlace(outputs []rpc.AttemptID) {
	for _, id := range outputs {
		if segment, ok := s.tracker.mapOutput(id, s.attempt.Attempt.Task.Index); ok {
			s.succeeded(id, segment)
		} else {
			s.failed(errNoSuchOutput, id)
		}
	}
}

func (s *shuffle) succeeded(id rpc.AttemptID, segment rpc.Segment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := id.Task.Index
	s.segments[index], s.fetched[index] = rpc.MapSegment{Segment: segment, Source: id}, true
	s.missing--
	delete(s.pending, index)
}

func (s *shuffle) failed(cause error, outputs ...rpc.AttemptID) {
	s.tracker.log.WithError(cause).WithField("attempt", s.attempt.Attempt).
		Warnf("cannot fetch the output of %s and %d more", outputs[0], len(outputs)-1)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range outputs {
		index := id.Task.Index
		if s.pending[index].failures++; s.pending[index].failures == fetchTries {
			delete(s.pending, index)
			s.lost[index] = id
		}
	}
}

func (s *shuffle) report() {
	s.tracker.update(s.attempt, func(r *rpc.AttemptReport) {
		r.Progress = rpc.ShuffleShare * (1 - float64(s.missing)/float64(len(s.fetched)))
		r.LostOutputs = slices.Collect(maps.Values(s.lost))
	})
}
