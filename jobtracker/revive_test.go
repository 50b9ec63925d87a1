package jobtracker

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/journal"
)

func (c *cluster) backUp() (content []byte) {
	ctx := c.t.Context()
	must(rpc.StartBackup.Call(ctx, c.user.via, "test"))(c.t)
	for page := (rpc.BackupPage{Backup: "test", Number: 1}); ; page.Number++ {
		must(rpc.ReadBackup.Call(ctx, c.user.via, page))(c.t) // whose reply is lost
		more := must(rpc.ReadBackup.Call(ctx, c.user.via, page))(c.t)
		if content = append(content, more...); len(more) == 0 {
			return content
		}
	}
}

func (c *cluster) restore(name string, backup []byte) (Revival, error) {
	path := filepath.Join(c.t.TempDir(), "backup")
	if err := os.WriteFile(path, backup, 0o600); err != nil {
		c.t.Fatal(err)
	}
	file := must(os.Open(path))(c.t)
	defer file.Close()
	return Restore(c.t.Context(), c.config, name, file, testLog(c.t))
}

func TestRestoreKeepsTheHistoryAndReusesNoID(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, nil).startAll()
	c.awaitVoters(c.members...)
	tt := newTracker(t, c.dial("tt"))
	done := c.user.submit(2, 1)
	tt.finish(c.user, done)
	live := c.user.submit(3, 1)
	tt.step()
	want, backup := c.user.job(done.ID), c.backUp()
	latest, term := c.user.submit(1, 1).ID, c.user.cluster().Term

	wantRefusal(c.restore("jobtracker-1", backup))(t, "has state, which a restore would destroy")
	c.wipe("jobtracker-1")
	wantRefusal(c.restore("jobtracker-1", backup))(t, "jobtracker-2 is running and has state")
	c.wipe("jobtracker-2")
	for want, spoilt := range map[string][]byte{
		"is not a file that": nil,
		"is in format 7":     bytes.Replace(backup, []byte("format 1"), []byte("format 7"), 1),
		"cut short":          backup[:len(backup)/2],
		"checksum is wrong":  bytes.Replace(backup, []byte("examples"), []byte("exbmples"), 1),
	} {
		wantRefusal(c.restore("jobtracker-1", spoilt))(t, want)
	}

	for range 2 { // the second time, ids of the first restore are lost too
		if revival := must(c.restore("jobtracker-2", backup))(t); revival.Jobs != 2 || !slices.Equal(revival.WrittenOff, []rpc.JobID{live.ID}) {
			t.Errorf("got %+v", revival)
		}
		c.startAll().awaitVoters(c.members...)
		must(rpc.TransferLeadership.Call(t.Context(), c.user.via, "jobtracker-1"))(t)
		if got := c.user.job(done.ID); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		if got := c.user.job(live.ID).Status; got.State != rpc.JobFailed || !strings.Contains(got.Failure, "unfinished in the backup") {
			t.Errorf("got %+v", got)
		}
		next := c.user.killed()
		if next.Compare(latest) <= 0 || c.user.cluster().Term <= term || len(c.user.list()) != 3 {
			t.Errorf("%v came after %v, in %+v, with %v", next, latest, c.user.cluster(), c.user.list())
		}
		latest = next
		c.wipe("jobtracker-1")
		c.wipe("jobtracker-2")
	}
}

func TestRecoveryGoesOnFromTheLatestSurvivorAndFencesTheRest(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	c.awaitVoters(c.members...)
	recovery := func(name string, acceptLoss bool) (Revival, error) {
		return Recover(t.Context(), c.config, name, acceptLoss, testLog(t))
	}
	wantRefusal(recovery("jobtracker-3", true))(t, "is this JobTracker running")
	c.stop("jobtracker-3")
	id := c.user.killed()
	wantRefusal(recovery("jobtracker-3", true))(t, "the cluster has a leader")
	c.crash("jobtracker-1")
	c.wipe("jobtracker-2")
	c.start("jobtracker-1")
	wantRefusal(recovery("jobtracker-3", true))(t, "which is a quorum")
	c.stop("jobtracker-1")
	wantRefusal(recovery("jobtracker-2", true))(t, "has no state")
	wantRefusal(recovery("jobtracker-1", false))(t, "--accept-loss")

	must(os.Stat(must(recovery("jobtracker-1", true))(t).Kept))(t)
	c.start("jobtracker-1")
	wantRefusal(0, must(Open(c.config, "jobtracker-3", testLog(t)))(t).Run(t.Context()))(t, "restored or recovered after")
	if err := os.RemoveAll(c.dir("jobtracker-3")); err != nil {
		t.Fatal(err)
	}
	c.start("jobtracker-2")
	c.start("jobtracker-3")
	c.awaitVoters(c.members...)
	if state := c.user.job(id).Status.State; state != rpc.JobKilled {
		t.Errorf("the job is %v", state)
	}
}

func TestRecoveryCountsOnlyTheJobTrackersThatHaveAVote(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 5, nil)
	c.configure(c.members[:3]...)
	for _, member := range c.members[:3] {
		c.start(member.Name)
	}
	c.awaitVoters(c.members[:3]...)
	c.crashAll()
	c.configure(c.members...) // with two that are yet to be added
	c.start("jobtracker-2")
	wantRefusal(Recover(t.Context(), c.config, "jobtracker-1", true, testLog(t)))(t, "2 of the 3 JobTrackers with a vote have their state")
}

func TestRecoveryNamesTheSurvivorWithTheLaterLog(t *testing.T) {
	p := &patient{
		options: journal.Options{Self: conf.Daemon{Name: "a"}, Members: make([]conf.Daemon, 5)},
		others:  []rpc.Memory{{Name: "b", Last: rpc.Position{Term: 3, Index: 7}}, {Name: "c", Blank: true}},
	}
	end := journal.Ending{Last: rpc.Position{Term: 2, Index: 9}, Voters: []string{"a", "b", "c", "d", "e"}}
	wantRefusal(0, p.checkRecovery(end, true))(t, "b has a later log")
}

func TestJobTrackerDoesNotStartEmptyAfterARecoveryWasCutShort(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, nil).startAll()
	c.user.submit(1, 1)
	c.stop("jobtracker-1")
	if err := os.Rename(c.dir("jobtracker-1"), c.dir("jobtracker-1")+recoveringSuffix); err != nil {
		t.Fatal(err)
	}
	wantRefusal(Open(c.config, "jobtracker-1", testLog(t)))(t, "a recovery was cut short")
}
