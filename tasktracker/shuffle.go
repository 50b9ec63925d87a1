package tasktracker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"howdah/rpc"
)

// A shuffle gathers one reduce's share of every map's output on this machine.
//
// One goroutine keeps the books. The map events, and each fetch, have their own,
// so that none waits for another.
type shuffle struct {
	tracker *Tracker
	attempt *attempt

	maps    []mapState
	missing int
	lost    map[int]rpc.AttemptID // given up on, until the map has run again
	// newlyLost says that the leader has yet to be told of some of those.
	newlyLost bool

	sources    []*source
	byAddress  map[string]*source
	fetches    int // under way
	deliveries chan delivery
}

// A mapState is how far a reduce has got with one map.
type mapState struct {
	rpc.MapSegment
	fetched bool
	from    *source // where it is being sought, if it is
	// corruptions counts the times that this attempt's output has come damaged.
	corruptions int
	// outOfReach is a source that was given up on for an earlier attempt's output.
	outOfReach *source
}

// shuffle follows a job's map events until it has a reduce's whole input.
func (t *Tracker) shuffle(ctx context.Context, a *attempt) ([]rpc.MapSegment, error) {
	s := &shuffle{
		tracker: t, attempt: a, maps: make([]mapState, a.Maps), missing: a.Maps,
		lost: map[int]rpc.AttemptID{}, byAddress: map[string]*source{}, deliveries: make(chan delivery),
	}
	ctx, cancel := context.WithCancel(ctx)
	err := s.gather(ctx)
	cancel()
	a.waiting.Store(false)
	a.beat()
	s.hangUp()
	if err != nil {
		return nil, err
	}
	var segments []rpc.MapSegment
	for _, m := range s.maps {
		if m.Length > 0 {
			segments = append(segments, m.MapSegment)
		}
	}
	return segments, nil
}

func (s *shuffle) gather(ctx context.Context) (err error) {
	pages := make(chan []rpc.MapEvent)
	go s.followEvents(ctx, pages)
	ticker := time.NewTicker(paceInterval)
	defer ticker.Stop()
	for ; s.missing > 0 && err == nil; s.dispatch(ctx) {
		s.report()
		select {
		case events := <-pages:
			s.attempt.waiting.Store(false) // a local disk may hang
			s.note(events)
		case d := <-s.deliveries:
			err = s.accept(d)
		case <-ticker.C:
			err = s.pace()
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	s.report()
	return err
}

func (s *shuffle) followEvents(ctx context.Context, pages chan<- []rpc.MapEvent) {
	for from := 0; ctx.Err() == nil; {
		query := rpc.MapEventQuery{Job: s.attempt.job.id, From: from, Term: s.tracker.newestTerm()}
		page, err := rpc.GetMapEvents.Call(ctx, s.tracker.leader, query)
		if err != nil {
			_ = rpc.Pause(ctx, retryPause) // if the job is gone, a heartbeat will end this attempt
			continue
		}
		from = page.Next
		select {
		case pages <- page.Events:
		case <-ctx.Done():
		}
	}
}

// note takes in new events. A map that was fetched stays so: had its rerun given
// other output, the JobTracker would have killed this attempt.
func (s *shuffle) note(events []rpc.MapEvent) {
	for _, event := range events {
		s.attempt.beat()
		id := event.Attempt
		m := &s.maps[id.Task.Index]
		if m.fetched && event.Address != "" {
			continue
		}
		if m.from != nil {
			m.from.stop() // it may be slow, and this output may be what it is sending
		}
		s.unlist(m)
		delete(s.lost, id.Task.Index)
		m.Source, m.corruptions = id, 0
		switch event.Address {
		case "":
			s.take(m, rpc.Segment{})
		case s.tracker.info.Address:
			if held, ok := s.tracker.mapOutput(id, s.attempt.Attempt.Task.Index); ok {
				s.take(m, held.Segment)
			} else {
				s.giveUp(m)
			}
		default:
			m.from = s.sourceAt(event.Address)
			m.from.want(id, s.patience())
		}
	}
}

func (s *shuffle) unlist(m *mapState) {
	if m.from != nil {
		delete(m.from.wanted, m.Source)
		m.from = nil
	}
}

func (s *shuffle) take(m *mapState, segment rpc.Segment) {
	s.unlist(m)
	if !m.fetched {
		s.missing--
	}
	m.Segment, m.fetched = segment, true
}

func (s *shuffle) giveUp(m *mapState) {
	s.unlist(m)
	s.lost[m.Source.Task.Index], s.newlyLost = m.Source, true
}

// report also spares the attempt from its timeout, unless its own disk is what
// it waits for.
func (s *shuffle) report() {
	var status string
	if s.missing > 0 {
		status = fmt.Sprintf("waiting for %d maps", s.missing)
	}
	waiting := true
	for _, from := range s.sources {
		if len(from.wanted) > 0 {
			status = "fetching from " + from.address
		}
		waiting = waiting && from.link.awaits.Load() != awaitsDisk
	}
	s.attempt.waiting.Store(waiting)
	s.tracker.update(s.attempt, func(r *rpc.AttemptReport) {
		r.Progress = rpc.ShuffleShare * (1 - float64(s.missing)/float64(max(len(s.maps), 1)))
		r.Status, r.LostOutputs = rpc.ClipStatus(status), slices.Collect(maps.Values(s.lost))
	})
	if s.newlyLost {
		s.newlyLost = false
		s.tracker.hurry()
	}
}
