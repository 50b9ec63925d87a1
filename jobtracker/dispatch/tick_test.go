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

const expiry = 15 * time.Second

// withSilentTracker returns a Dispatcher whose one tracker has just had its last reply.
func withSilentTracker(t *testing.T) (*Dispatcher, *clock) {
	t.Helper()
	log, _ := test.NewNullLogger()
	host, options := &clock{time.Unix(0, 0)}, Options{TrackerExpiry: expiry, Log: log}
	d := New(options, host, state.New())
	call, err := d.Heartbeat("a", &rpc.Heartbeat{Joining: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	d.Finish(call)
	return d, host
}

func TestLeaderThatStalledBlamesNoTrackerForTheSilence(t *testing.T) {
	d, host := withSilentTracker(t)
	host.now = host.now.Add(time.Hour)
	woke := host.now
	for d.Tick(); len(d.Trackers()) > 0; d.Tick() {
		host.now = host.now.Add(d.options.TickInterval())
	}
	if waited := host.now.Sub(woke); waited != expiry-expiry/rollCallsPerExpiry {
		t.Errorf("the tracker was lost after %v", waited)
	}
}

func TestLeaderThatKeepsStallingStillLosesADeadTracker(t *testing.T) {
	d, host := withSilentTracker(t)
	for stalls := range rollCallsPerExpiry {
		if len(d.Trackers()) == 0 {
			t.Fatalf("the tracker was lost after only %d stalls", stalls)
		}
		host.now = host.now.Add(expiry / 2)
		d.Tick()
	}
	if len(d.Trackers()) > 0 {
		t.Error("the tracker is not lost")
	}
}

func TestNewLeaderLosesNoTrackerWhileOthersStillComeOver(t *testing.T) {
	const trackers = 10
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
