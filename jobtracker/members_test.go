package jobtracker

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/journal"
)

// configure sets the list of JobTrackers for those that start from now on.
func (c *cluster) configure(members ...conf.Daemon) {
	var entries []string
	for _, member := range members {
		entries = append(entries, member.Name+"="+member.Address)
	}
	c.config = must(c.config.With(map[string]string{conf.JobTrackerAddresses.Name: strings.Join(entries, ",")}))(c.t)
}

// awaitVoters waits until the members are just these, and all are ready.
func (c *cluster) awaitVoters(want ...conf.Daemon) {
	c.t.Helper()
	eventually(c.t, "the members have their votes", func() bool {
		status, err := rpc.GetCluster.Call(c.t.Context(), c.user.via, rpc.Empty{})
		return err == nil && slices.EqualFunc(status.JobTrackers, want, func(got rpc.JobTrackerStatus, want conf.Daemon) bool {
			return got.Name == want.Name && got.Ready()
		})
	})
}

func (c *cluster) wipe(name string) {
	c.t.Helper()
	c.crash(name)
	if err := os.RemoveAll(c.dir(name)); err != nil {
		c.t.Fatal(err)
	}
}

// awaitObstacle waits until a JobTracker gives that reason for keeping out of Raft.
func (c *cluster) awaitObstacle(name, want string) {
	c.t.Helper()
	eventually(c.t, name+" "+want, func() bool { return strings.Contains(c.running[name].journal.Redirect().Error(), want) })
	if journal.HasState(c.dir(name)) {
		c.t.Fatalf("%s has made itself a store", name)
	}
}

func wantRefusal[Reply any](_ Reply, err error) func(*testing.T, string) {
	return func(t *testing.T, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got %v, want a line with %q", err, want)
		}
	}
}

func TestJobOutlivesEveryJobTrackerThatItsCallersWereToldOf(t *testing.T) {
	t.Parallel()
	c, ctx := newCluster(t, 3, nil), t.Context()
	first, second, third := c.members[0], c.members[1], c.members[2]
	c.configure(first)
	c.start(first.Name)
	oldList := func(holder string) rpc.Caller {
		leader := rpc.DialLeader(c.members[:1], c.keys(holder))
		t.Cleanup(leader.Close)
		return leader
	}
	u, tt := user{t, oldList(rpc.UserHolder)}, newTracker(t, oldList("tt"))
	retired, spec := u.submit(0, 0), u.submit(9, 0)
	tt.step()
	wantRefusal(rpc.RemoveJobTracker.Call(ctx, u.via, first.Name))(t, "the only JobTracker with a vote")
	wantRefusal(rpc.AddJobTracker.Call(ctx, u.via, second))(t, "start it first")

	c.configure(c.members...)
	for _, newcomer := range c.members[1:] {
		c.start(newcomer.Name)
		c.awaitObstacle(newcomer.Name, "howdah admin add-jobtracker "+newcomer.Name)
		must(rpc.AddJobTracker.Call(ctx, u.via, newcomer))(t)
	}
	c.awaitVoters(first, second, third)
	tt.step()
	must(rpc.TransferLeadership.Call(ctx, u.via, first.Name))(t)
	must(rpc.RemoveJobTracker.Call(ctx, u.via, first.Name))(t)
	c.awaitVoters(second, third)
	c.stop(first.Name)
	tt.finish(u, spec)
	if state := u.job(retired.ID).Status.State; state != rpc.JobSucceeded {
		t.Errorf("the earlier job is %v", state)
	}

	c.start(first.Name)
	wantRefusal(rpc.AddJobTracker.Call(ctx, u.via, first))(t, "has state of its own")
}

func TestChangeThatWouldLoseTheQuorumIsRefused(t *testing.T) {
	t.Parallel()
	c, ctx := newCluster(t, 3, nil).startAll(), t.Context()
	c.awaitVoters(c.members...)
	down := c.follower()
	c.crash(down.Name)
	eventually(t, "it is missed", func() bool {
		return slices.ContainsFunc(c.user.cluster().JobTrackers, func(m rpc.JobTrackerStatus) bool { return m.State == rpc.Unreachable })
	})
	wantRefusal(rpc.RemoveJobTracker.Call(ctx, c.user.via, c.user.cluster().Leader))(t, "it would need 2 of 2 JobTrackers, and "+down.Name+" is unreachable")
	wantRefusal(rpc.TransferLeadership.Call(ctx, c.user.via, down.Name))(t, "only a follower")
	must(rpc.RemoveJobTracker.Call(ctx, c.user.via, down.Name))(t)
	c.awaitVoters(slices.DeleteFunc(slices.Clone(c.members), func(d conf.Daemon) bool { return d == down })...)
}

func TestJobTrackerThatTheQuorumNeedsIsNotRevoked(t *testing.T) {
	t.Parallel()
	c, ctx := newCluster(t, 3, nil).startAll(), t.Context()
	c.awaitVoters(c.members...)
	revoke := func(d conf.Daemon) (rpc.Empty, error) {
		return rpc.Revoke.Call(ctx, c.user.via, rpc.Revocation{Holder: rpc.Holder{Role: rpc.RoleJobTracker, Name: d.Name}, Through: time.Now().UnixNano()})
	}
	first := c.follower()
	must(revoke(first))(t)
	eventually(t, "it is missed", func() bool {
		return slices.ContainsFunc(c.user.cluster().JobTrackers, func(m rpc.JobTrackerStatus) bool {
			return m.Name == first.Name && m.State == rpc.Unreachable
		})
	})
	c.members = slices.DeleteFunc(slices.Clone(c.members), func(d conf.Daemon) bool { return d == first })
	wantRefusal(revoke(c.follower()))(t, "for its quorum, as "+first.Name+" is unreachable")

	must(rpc.RemoveJobTracker.Call(ctx, c.user.via, first.Name))(t)
	second := c.follower()
	wantRefusal(revoke(second))(t, "remove-jobtracker "+second.Name)
	must(rpc.RemoveJobTracker.Call(ctx, c.user.via, second.Name))(t)
	must(revoke(second))(t)
	c.user.killed()
}

// The job is committed on two members. One loses its disk and the other is down, so
// a vote from the first would elect the third, which has never heard of the job.
func TestJobTrackerThatLostItsDiskDoesNotVote(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	c.awaitVoters(c.members...)
	c.stop("jobtracker-3")
	id := c.user.killed()
	c.crash("jobtracker-1")
	c.wipe("jobtracker-2")
	c.start("jobtracker-2")
	c.awaitObstacle("jobtracker-2", "a first start needs every JobTracker")
	c.start("jobtracker-3")
	c.awaitObstacle("jobtracker-2", "jobtracker-3 shows that the cluster exists")

	c.start("jobtracker-1")
	c.awaitVoters(c.members...)
	eventually(t, "it leads", func() bool {
		_, err := rpc.TransferLeadership.Call(t.Context(), c.user.via, "jobtracker-2")
		return err == nil
	})
	if state := c.user.job(id).Status.State; state != rpc.JobKilled {
		t.Errorf("the job is %v", state)
	}
}
