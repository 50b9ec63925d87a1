package dispatch

import (
	"fmt"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

type clock struct{ now time.Time }

func (c *clock) Now() time.Time                     { return c.now }
func (*clock) Decided(state.Command, state.Effects) {}

func TestLeaderThatStalledBlamesNoTrackerForTheSilence(t *testing.T) {
	const expiry = 15 * time.Second
	log, _ := test.NewNullLogger()
	host, options := &clock{time.Unix(0, 0)}, Options{TrackerExpiry: expiry, Log: log}
	d := New(options, host, state.New())
	call, err := d.Heartbeat("a", &rpc.Heartbeat{Joining: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	d.Finish(call)

	host.now = host.now.Add(time.Hour)
	woke := host.now
	for d.Tick(); len(d.Trackers()) > 0; d.Tick() {
		host.now = host.now.Add(options.TickInterval())
	}
	if waited := host.now.Sub(woke); waited != expiry {
		t.Errorf("the tracker was lost after %v", waited)
	}
}

func TestNewLeaderLosesNoTrackerWhileOthersStillComeOver(t *testing.T) {
	const expiry, trackers = 15 * time.Second, 10
	log, _ := test.NewNullLogger()
	host, options, draft := &clock{time.Unix(0, 0)}, Options{TrackerExpiry: expiry, Log: log}, state.New()
	for i := range trackers {
		if _, err := draft.Apply(&state.Join{Name: fmt.Sprint(i)}); err != nil {
			t.Fatal(err)
		}
	}
	d := New(options, host, draft)
	pass := func(span time.Duration) {
		for end := host.now.Add(span); host.now.Before(end); d.Tick() {
			host.now = host.now.Add(options.TickInterval())
		}
	}
	for i := range trackers - 1 {
		pass(expiry / 4)
		if call, err := d.Heartbeat(fmt.Sprint(i), &rpc.Heartbeat{}, func() {}); err != nil || !call.Parked() {
			t.Fatalf("tracker %d was not known when it came: %v", i, err)
		}
	}
	if pass(expiry / 2); len(draft.Trackers) != trackers-1 {
		t.Errorf("%d trackers are left, though one never came", len(draft.Trackers))
	}
}
