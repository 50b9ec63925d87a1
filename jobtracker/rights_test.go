package jobtracker

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

func (c *cluster) newUser(name string) user {
	authority := must(rpc.OpenAuthority(conf.KeysDir.Get(c.config)))(c.t)
	if err := authority.Reissue(name, rpc.Peer{Name: name, Role: rpc.RoleUser}); err != nil {
		c.t.Fatal(err)
	}
	return user{c.t, c.dial(name)}
}

func (c *cluster) revoke(role rpc.Role, name string) {
	must(rpc.Revoke.Call(c.t.Context(), c.user.via, rpc.Revocation{Holder: rpc.Holder{Role: role, Name: name}, Through: time.Now().UnixNano()}))(c.t)
}

// may reports whether a call gets past the policy.
func may[Request, Reply any](u user, method rpc.Method[Request, Reply], request Request) bool {
	_, err := method.Call(u.t.Context(), u.via, request)
	return !rpc.IsDenied(err)
}

func TestACLsSayWhoMayTouchALiveOrRetiredJob(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, map[string]string{
		conf.QueueNames.Name: "default,closed", conf.Administrators.Name: " wheel", conf.StaticGroups.Name: "root=wheel;reader=audit;stranger=",
		"mapred.queue.default.acl-administer-jobs": "manager", "mapred.queue.closed.acl-submit-job": "owner, helper",
	}).startAll()
	owner, stranger := c.newUser("owner"), c.newUser("stranger")
	spec := owner.draft(1, 1)
	spec.Conf = map[string]string{conf.JobViewers.Name: "nobody audit", conf.JobModifiers.Name: "helper"}
	wantRights := func() {
		t.Helper()
		for name, want := range map[string][2]bool{
			"owner": {true, true}, "root": {true, true}, "manager": {true, true}, "helper": {true, true}, "reader": {true, false}, "stranger": {},
		} {
			u := c.newUser(name)
			got := [2]bool{may(u, rpc.GetJobConf, spec.ID), may(u, rpc.SetPriority, rpc.PriorityChange{Job: spec.ID})}
			if listed := u.list()[0]; got != want || listed.User != "owner" || (listed.Name == spec.Name) != want[0] || listed.Hidden == want[0] {
				t.Errorf("%s may view and modify %v, and is shown %+v", name, got, listed)
			}
		}
		if may(stranger, rpc.SubmitJob, spec) {
			t.Error("a stranger repeated the submission")
		}
	}
	if may(stranger, rpc.SubmitJob, spec) {
		t.Error("a stranger used the owner's id")
	}
	must(rpc.SubmitJob.Call(t.Context(), owner.via, spec))(t)
	wantRights()
	must(rpc.KillJob.Call(t.Context(), owner.via, spec.ID))(t)
	wantRights()

	for u, want := range map[user]bool{owner: true, stranger: false} {
		spec := u.draft(1, 1)
		spec.Queue = "closed"
		queues := must(rpc.ListQueues.Call(t.Context(), u.via, rpc.Empty{}))(t)
		if may(u, rpc.SubmitJob, spec) != want || queues[1].MaySubmit != want || !queues[0].MaySubmit || queues[0].MayAdminister {
			t.Errorf("want the right to submit to be %t; the queues are %+v", want, queues)
		}
	}
}

func TestWithoutACLsOnlyTheClusterIsGuarded(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, map[string]string{conf.ACLsEnabled.Name: "false"}).startAll()
	if bob := c.newUser("bob"); !may(bob, rpc.KillJob, c.user.submit(1, 1).ID) || may(bob, rpc.RefreshQueues, rpc.Empty{}) {
		t.Error("bob's rights are wrong")
	}
}

func TestRevocationReachesOpenConnectionsPagesAndFollowers(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	follower := c.follower()
	bob := c.newUser("bob")
	pages := c.running[follower.Name].As(c.keys("bob").Self())
	defer pages.Close()
	if browser := (user{t, pages}); browser.job(browser.submit(1, 1).ID).Status.User != "bob" || may(browser, rpc.KillJob, c.user.submit(1, 1).ID) {
		t.Error("the pages do not call as bob")
	}
	bob.list()
	c.revoke(rpc.RoleUser, "bob")
	if may(bob, rpc.ListJobs, rpc.JobFilter{}) || may(user{t, pages}, rpc.ListJobs, rpc.JobFilter{}) {
		t.Error("bob is still served")
	}

	c.revoke(rpc.RoleJobTracker, follower.Name)
	revoked := c.keys(follower.Name)
	others := slices.DeleteFunc(slices.Clone(c.members), func(d conf.Daemon) bool { return d == follower })
	isShutOutOf := func(member conf.Daemon) bool {
		conn, err := revoked.Dialer(member.Address, rpc.RoleJobTracker).Open(t.Context(), rpc.RaftStream)
		if err == nil {
			conn.Close()
		}
		return rpc.CodeOf(err) == rpc.Refused
	}
	eventually(t, "the others shut it out", func() bool { return isShutOutOf(others[0]) && isShutOutOf(others[1]) })
	c.crashAll()
	if c.start(others[0].Name); !isShutOutOf(others[0]) {
		t.Error("a JobTracker forgot the revocation until it had a leader")
	}
	c.start(others[1].Name)
	c.newUser("bob").list()
}

func TestTheAuditLogHasALineForEachChangeAndDenial(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, nil).startAll()
	spec := c.user.draft(1, 1)
	spec.Name, spec.Secrets = "x\"\nwho=root \x1b[2J\u202e", rpc.NewSecrets(map[string]string{"key": "hush"})
	must(rpc.SubmitJob.Call(t.Context(), c.user.via, spec))(t)
	c.user.job(spec.ID)
	bob := c.newUser("bob")
	may(bob, rpc.KillJob, spec.ID)
	may(bob, rpc.GetJob, rpc.JobQuery{ID: spec.ID})

	lines := slices.Collect(strings.Lines(string(must(os.ReadFile(c.dir("jobtracker-1") + ".audit.log"))(t))))
	want := [][]string{
		{"msg=done", "action=NewJobID", "who=ada", `from="127.0.0.1:`},
		{"msg=done", "action=SubmitJob", `default: x\"\nwho=root \x1b[2J\u202e" who=ada`},
		{"msg=denied", "action=KillJob", "subject=" + spec.ID.String(), "who=bob"},
		{"msg=denied", "action=GetJob", "subject=" + spec.ID.String(), "who=bob"},
	}
	if !slices.EqualFunc(lines, want, func(line string, parts []string) bool {
		return !strings.Contains(line, "hush") && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	}) {
		t.Errorf("got\n%s", strings.Join(lines, ""))
	}
}
