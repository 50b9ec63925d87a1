package tasktracker

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"howdah/rpc"
)

// A fetchTest is a reduce on one tracker, whose two maps ran on another.
type fetchTest struct {
	reducer *Tracker
	reduce  *attempt
	held    *job
	// The source is out of reach until then.
	reachable time.Time
	dials     int
}

var mapOutputs = []string{"first map", "second map"}

func newFetchTest(t *testing.T) *fetchTest {
	leader := new(rpc.Server)
	rpc.Handle(leader, rpc.GetMapEvents, func(ctx context.Context, _ rpc.Peer, query rpc.MapEventQuery) (rpc.MapEvents, error) {
		if query.From == len(mapOutputs) {
			return rpc.MapEvents{Next: query.From}, rpc.Pause(ctx, rpc.MaxPark)
		}
		return rpc.MapEvents{Next: query.From + 1, Events: []rpc.MapEvent{{Attempt: attemptOf(rpc.MapTask, query.From), Address: "source"}}}, nil
	})

	holder := trackerOf(t, leader)
	f := &fetchTest{reducer: trackerOf(t, leader), held: &job{dir: t.TempDir(), outputs: map[rpc.AttemptID][]rpc.Extent{}}}
	holder.jobs[testJob] = f.held
	for i, output := range mapOutputs {
		id := attemptOf(rpc.MapTask, i)
		f.held.outputs[id] = []rpc.Extent{{Length: 1}, {Offset: 1, Length: int64(len(output))}}
		if err := os.WriteFile(f.held.outputPath(id), []byte("-"+output), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	server := new(rpc.Server)
	server.HandleStream(rpc.ShuffleStream, holder.serveShuffle)
	f.reducer.dialPeer = func(string) rpc.Dialer {
		return func(ctx context.Context) (net.Conn, error) {
			if time.Now().Before(f.reachable) {
				return nil, errors.New("out of reach")
			}
			f.dials++
			return server.InMemory(t.Context(), testPeer)(ctx)
		}
	}
	f.reduce = &attempt{job: &job{id: testJob}, Assignment: rpc.Assignment{
		Launch: rpc.Launch{Attempt: attemptOf(rpc.ReduceTask, 1), Maps: len(mapOutputs)}, ScratchDir: t.TempDir(),
	}}
	return f
}

// run shuffles for a while, and returns what arrived, and which maps were given up on.
func (f *fetchTest) run(t *testing.T, limit time.Duration) (fetched []string, lost []int) {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	segments, err := f.reducer.shuffle(ctx, f.reduce)
	if err != nil && ctx.Err() == nil {
		t.Fatal(err)
	}
	for _, s := range segments {
		content, err := os.ReadFile(s.Path)
		if err != nil {
			t.Fatal(err)
		}
		fetched = append(fetched, string(content[s.Offset:][:s.Length]))
	}
	for _, id := range f.reduce.report.LostOutputs {
		lost = append(lost, id.Task.Index)
	}
	slices.Sort(lost)
	return fetched, lost
}

func TestASourceIsBlamedOnlyOnceItWouldHaveExpired(t *testing.T) {
	for name, test := range map[string]struct {
		expiries float64 // for which the source is out of reach
		fetched  []string
		lost     []int
		dials    int
	}{
		"healthy":          {fetched: mapOutputs, dials: 1},
		"briefly cut off":  {expiries: 1.2, fetched: mapOutputs, dials: 1},
		"cut off for long": {expiries: 2, lost: []int{0, 1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFetchTest(t)
			f.reachable = time.Now().Add(time.Duration(test.expiries * float64(f.reducer.expiry)))
			fetched, lost := f.run(t, time.Minute)
			if !slices.Equal(fetched, test.fetched) || !slices.Equal(lost, test.lost) || f.dials != test.dials {
				t.Errorf("%s: fetched %q and lost %v, in %d connections", name, fetched, lost, f.dials)
			}
		})
	}
}

func TestAVanishedOutputIsReportedAtOnceAndAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFetchTest(t)
		if err := os.Truncate(f.held.outputPath(attemptOf(rpc.MapTask, 0)), 3); err != nil {
			t.Fatal(err)
		}
		if _, lost := f.run(t, time.Millisecond); !slices.Equal(lost, []int{0}) {
			t.Errorf("lost %v", lost)
		}
	})
}
