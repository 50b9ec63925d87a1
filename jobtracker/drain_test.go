package jobtracker

import (
	"slices"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

func TestDrainOutlastsAFailoverAndWaitsForMapOutput(t *testing.T) {
	t.Parallel()
	c, ctx := newCluster(t, 3, nil).startAll(), t.Context()
	c.awaitVoters(c.members...)
	wantLeave := func(leave, neededBy string) {
		t.Helper()
		if got := c.user.cluster().TaskTrackers[0]; got.Leave != leave || got.NeededBy != neededBy {
			t.Fatalf("got %+v, want %q for %v", got, leave, neededBy)
		}
	}
	wantRefusal(rpc.DrainTracker.Call(ctx, c.user.via, rpc.Drain{Tracker: "tt"}))(t, "has ever joined")
	tt := newTracker(t, c.dial("tt"))
	spec := c.user.submit(4, 1)
	tt.step()
	tt.step()
	must(rpc.DrainTracker.Call(ctx, c.user.via, rpc.Drain{Tracker: "tt"}))(t)
	c.crash(c.user.cluster().Leader)
	if tt.step(); len(tt.beat.Attempts) > 0 {
		t.Fatalf("a drained tracker got %v", tt.beat.Attempts)
	}
	wantLeave(rpc.Draining, spec.ID.String())
	must(rpc.DrainTracker.Call(ctx, c.user.via, rpc.Drain{Tracker: "tt", Undo: true}))(t)
	tt.finish(c.user, spec)

	must(rpc.DrainTracker.Call(ctx, c.user.via, rpc.Drain{Tracker: "tt"}))(t)
	tt.beat.Joining, tt.beat.Tracker.Incarnation = true, 8
	tt.heartbeat()
	wantLeave(rpc.Drained, "")

	l, _ := c.running[c.user.cluster().Leader].office.get()
	report := must(l.ListHosts(ctx, conf.HostLists{Exclude: []string{"other", "tt"}}))(t)
	if !slices.Equal(report.Excluded, []string{"tt"}) || !slices.Equal(report.Unmatched, []string{"other"}) {
		t.Errorf("got %+v", report)
	}
	if l.AdoptHosts(conf.HostLists{}) {
		t.Error("a leader's own files outweigh the logged lists")
	}
	wantLeave(rpc.Decommissioned, "")
}
