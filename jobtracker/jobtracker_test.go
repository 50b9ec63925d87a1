package jobtracker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

func TestEmbeddedRunsAJob(t *testing.T) {
	jt := must(OpenEmbedded(new(conf.Config), t.TempDir(), testLog(t)))(t)
	stop := run(t, jt)
	dial := func(peer rpc.Peer) rpc.Caller { return rpc.NewClient("local", jt.Server().InMemory(t.Context(), peer)) }
	u := user{t, dial(rpc.Peer{Name: "ada", Role: rpc.RoleUser})}
	tt := newTracker(t, dial(rpc.Peer{Name: "tt", Role: rpc.RoleTaskTracker}))
	spec := u.submit(5, 2)
	tt.finish(u, spec)
	if status := u.job(spec.ID).Status; status.User != "ada" || status.Finished.Before(status.Submitted) {
		t.Errorf("got %+v", status)
	}

	stop()
	if _, err := rpc.NewJobID.Call(t.Context(), u.via, rpc.Empty{}); rpc.CodeOf(err) != rpc.Unavailable {
		t.Errorf("a stopped JobTracker answered %v", err)
	}
}

func TestFollowerNamesTheLeader(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	eventually(t, "a follower redirects", func() bool {
		status, follower := c.user.cluster(), c.follower()
		direct := rpc.NewClient(follower.Address, c.keys(rpc.UserHolder).Dialer(follower.Address, rpc.RoleJobTracker))
		defer direct.Close()
		_, err := rpc.NewJobID.Call(t.Context(), direct, rpc.Empty{})
		leader := c.members[slices.IndexFunc(c.members, func(d conf.Daemon) bool { return d.Name == status.Leader })]
		return reflect.DeepEqual(err, &rpc.Error{Code: rpc.NotLeader, Message: follower.Name + " is a follower", Leader: leader.Address})
	})
}

func TestStatusShowsWhoIsUnreachable(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	awaitStates := func(want string) {
		eventually(t, "the members are "+want, func() bool {
			var states []string
			for _, member := range c.user.cluster().JobTrackers {
				states = append(states, member.State)
			}
			slices.Sort(states)
			return strings.Join(states, " ") == want
		})
	}
	awaitStates("follower follower leader")
	down := c.follower().Name
	c.crash(down)
	awaitStates("follower leader unreachable")
	c.start(down)
	awaitStates("follower follower leader")
}

// The leader dies after each heartbeat of a job: in setup, maps, reduces and commit.
func TestFailoverAdoptsAttemptsInEveryPhase(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	tt := newTracker(t, c.dial("tt"))
	spec := c.user.submit(3, 1)
	for tt.step(); len(tt.beat.Attempts) > 0; tt.step() {
		before := c.user.cluster()
		c.crash(before.Leader)
		after := c.user.cluster()
		was, is := before.TaskTrackers[0], after.TaskTrackers[0]
		if was.Heard = false; after.Term <= before.Term || is != was {
			t.Fatalf("before the failover %+v, and after it %+v", before, after)
		}
		c.start(before.Leader)
	}
	want := []rpc.TaskKind{rpc.SetupTask, rpc.MapTask, rpc.MapTask, rpc.MapTask, rpc.ReduceTask, rpc.CleanupTask}
	if !slices.EqualFunc(tt.launched, want, func(id rpc.AttemptID, kind rpc.TaskKind) bool { return id.Task.Kind == kind && id.Try == 0 }) {
		t.Errorf("launched %v", tt.launched)
	}
	if state := c.user.job(spec.ID).Status.State; state != rpc.JobSucceeded {
		t.Errorf("the job is %v", state)
	}
}

// Two members have such long timeouts that no election could replace a leader.
func TestPlannedStopHandsOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil)
	c.start("jobtracker-1")
	c.config = must(c.config.With(map[string]string{conf.ElectionTimeout.Name: "60000"}))(t)
	c.start("jobtracker-2")
	c.start("jobtracker-3")
	eventually(t, "all are up", func() bool {
		return !slices.ContainsFunc(c.user.cluster().JobTrackers, func(m rpc.JobTrackerStatus) bool { return !m.Ready() })
	})
	id := c.user.killed()
	first := c.user.cluster().Leader
	c.stop(first)
	if c.user.cluster().Leader == first || c.user.job(id).Status.State != rpc.JobKilled {
		t.Error("the next leader does not have the job")
	}
}

func TestEverythingSurvivesACrashOfAll(t *testing.T) {
	for name, snapshotEntries := range map[string]string{"from the log": "8192", "from a snapshot": "2"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, 3, map[string]string{conf.SnapshotEntries.Name: snapshotEntries}).startAll()
			tt := newTracker(t, c.dial("tt"))
			done := c.user.submit(2, 1)
			tt.finish(c.user, done)
			live := c.user.submit(5, 2)
			for range 3 {
				tt.step()
			}
			events := func() rpc.MapEvents {
				return must(rpc.GetMapEvents.Call(t.Context(), tt.via, rpc.MapEventQuery{Job: live.ID}))(t)
			}
			wantDone, wantLive, wantEvents := c.user.job(done.ID), c.user.job(live.ID), events()
			for name := range c.running {
				eventually(t, "there is a snapshot if one is due", func() bool { return c.hasSnapshot(name) == (snapshotEntries == "2") })
			}

			c.crashAll()
			c.startAll()
			must(rpc.SubmitJob.Call(t.Context(), c.user.via, done))(t)
			must(rpc.SubmitJob.Call(t.Context(), c.user.via, live))(t)
			got, want := []any{c.user.job(done.ID), c.user.job(live.ID), events()}, []any{wantDone, wantLive, wantEvents}
			if !reflect.DeepEqual(got, want) || len(c.user.list()) != 2 {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
			tt.finish(c.user, live)
			if next := c.user.submit(0, 0).ID; next.Compare(live.ID) <= 0 {
				t.Errorf("%v was given out after %v", next, live.ID)
			}
		})
	}
}

func (c *cluster) hasSnapshot(name string) bool {
	found, _ := filepath.Glob(filepath.Join(c.dir(name), "snapshots", "*[0-9]"))
	return len(found) > 0
}

func TestFollowerCatchesUpOnHistoryFromASnapshot(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, map[string]string{conf.SnapshotEntries.Name: "10", conf.RetainedJobs.Name: "100"}).startAll()
	absent := c.follower().Name
	c.crash(absent)
	var ids []rpc.JobID
	for range 105 {
		ids = append(ids, c.user.killed())
	}
	want := c.user.list()
	if len(want) != 100 || want[0].ID != ids[5] {
		t.Fatalf("the history has %d jobs, from %v", len(want), want[0].ID)
	}
	if _, err := rpc.GetJob.Call(t.Context(), c.user.via, rpc.JobQuery{ID: ids[4]}); rpc.CodeOf(err) != rpc.NotFound {
		t.Errorf("an expired job gave %v", err)
	}
	for name := range c.running {
		eventually(t, "the log is compacted", func() bool { return c.hasSnapshot(name) })
	}

	c.start(absent)
	eventually(t, "the follower has the same history", func() bool {
		got := must(c.running[absent].replica.history.Jobs())(t)
		return slices.EqualFunc(got, want, func(a, b rpc.JobStatus) bool { return a.ID == b.ID && a.Finished.Equal(b.Finished) })
	})
}

func TestOpenRefusesInOneLine(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, nil).startAll()
	id := c.user.killed()
	refuses := func(name, want string) {
		t.Helper()
		if _, err := Open(c.config, name, testLog(t)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want a line with %q", err, want)
		}
	}
	refuses("jobtracker-2", "there is no jobtracker-2")
	refuses("jobtracker-1", "already in use")
	c.stop("jobtracker-1")

	path := filepath.Join(c.dir("jobtracker-1"), historyFile)
	if err := os.WriteFile(path, []byte("not a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	refuses("jobtracker-1", path+" is damaged")
	if string(must(os.ReadFile(path))(t)) != "not a database" {
		t.Error("the damaged file was overwritten")
	}

	// The refusal released the port and the lock, and the log can rebuild the history.
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	c.startAll()
	if state := c.user.job(id).Status.State; state != rpc.JobKilled {
		t.Errorf("the job is %v", state)
	}
}

// BenchmarkEmbeddedLife times what the embedded JobTracker adds to a tiny job:
// its start, its first logged decision and its stop.
func BenchmarkEmbeddedLife(b *testing.B) {
	log := logrus.New()
	log.SetLevel(logrus.WarnLevel)
	for b.Loop() {
		jt, err := OpenEmbedded(new(conf.Config), b.TempDir(), log)
		if err != nil {
			b.Fatal(err)
		}
		ctx, cancel := context.WithCancel(b.Context())
		done := make(chan error)
		go func() { done <- jt.Run(ctx) }()
		_, err = rpc.NewJobID.Call(ctx, rpc.NewClient("local", jt.Server().InMemory(ctx, rpc.Peer{Role: rpc.RoleUser})), rpc.Empty{})
		cancel()
		if err := errors.Join(err, <-done); err != nil {
			b.Fatal(err)
		}
	}
}
