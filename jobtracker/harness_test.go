package jobtracker

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

const patience = 20 * time.Second

func testLog(t *testing.T) logrus.FieldLogger {
	log := logrus.New()
	log.SetOutput(t.Output())
	log.SetLevel(logrus.WarnLevel)
	return log
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// eventually waits for a condition that no call can be parked on.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	ticker := time.NewTicker(2 * time.Millisecond)
	defer ticker.Stop()
	for deadline := time.Now().Add(patience); !condition(); <-ticker.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// run runs a JobTracker until the returned function is called, or the test ends.
func run(t *testing.T, jt *JobTracker) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- jt.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil && !strings.Contains(err.Error(), "the journal is closed") {
			t.Errorf("Run: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// A cluster is real JobTrackers in this process, which talk over TLS on loopback.
type cluster struct {
	t       *testing.T
	config  *conf.Config
	members []conf.Daemon
	running map[string]*JobTracker
	stops   map[string]func()
	user    user
}

func newCluster(t *testing.T, size int, settings map[string]string) *cluster {
	dir := t.TempDir()
	config := must(conf.FromValues(map[string]string{
		conf.JobTrackerAddresses.Name: strings.Join(freeAddresses(t, size), ","),
		conf.KeysDir.Name:             filepath.Join(dir, "keys"),
		conf.StateDir.Name:            filepath.Join(dir, "state"),
		conf.ElectionTimeout.Name:     "200",
	}))(t)
	c := &cluster{t: t, config: must(config.With(settings))(t), running: map[string]*JobTracker{}, stops: map[string]func(){}}
	c.members = must(c.config.JobTrackers())(t)

	holders := map[string]rpc.Peer{rpc.UserHolder: {Name: "ada", Role: rpc.RoleUser, Administrator: true}, "tt": {Name: "tt", Role: rpc.RoleTaskTracker}}
	for _, member := range c.members {
		holders[member.Name] = rpc.Peer{Name: member.Name, Role: rpc.RoleJobTracker}
	}
	authority := must(rpc.NewAuthority(conf.KeysDir.Get(c.config)))(t)
	for holder, peer := range holders {
		if err := authority.Issue(holder, peer); err != nil {
			t.Fatal(err)
		}
	}
	c.user = user{t, c.dial(rpc.UserHolder)}
	return c
}

// freeAddresses picks ports below those that the kernel lends to outgoing
// connections, which could take a stopped JobTracker's.
func freeAddresses(t *testing.T, count int) (addresses []string) {
	ports.Lock()
	defer ports.Unlock()
	for ; len(addresses) < count; ports.next++ {
		if ports.next > 32000 {
			t.Fatal("no free port")
		}
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", ports.next)); err == nil {
			addresses = append(addresses, listener.Addr().String())
			listener.Close()
		}
	}
	return addresses
}

var ports = struct {
	sync.Mutex
	next int
}{next: 24000 + os.Getpid()%60*100}

func (c *cluster) keys(holder string) *rpc.Credentials {
	return must(rpc.LoadCredentials(conf.KeysDir.Get(c.config), holder))(c.t)
}

func (c *cluster) dial(holder string) rpc.Caller {
	leader := rpc.DialLeader(c.members, c.keys(holder))
	c.t.Cleanup(leader.Close)
	return leader
}

func (c *cluster) dir(name string) string { return filepath.Join(conf.StateDir.Get(c.config), name) }

func (c *cluster) start(name string) {
	c.running[name] = must(Open(c.config, name, testLog(c.t)))(c.t)
	c.stops[name] = run(c.t, c.running[name])
}

func (c *cluster) startAll() *cluster {
	for _, member := range c.members {
		c.start(member.Name)
	}
	return c
}

func (c *cluster) stop(name string) {
	c.stops[name]()
	delete(c.running, name)
}

// crash stops a JobTracker with no handover.
func (c *cluster) crash(name string) {
	if err := c.running[name].journal.Close(); err != nil {
		c.t.Fatal(err)
	}
	c.stop(name)
}

func (c *cluster) crashAll() {
	for name := range c.running {
		c.crash(name)
	}
}

func (c *cluster) follower() conf.Daemon {
	leader := c.user.cluster().Leader
	return c.members[slices.IndexFunc(c.members, func(d conf.Daemon) bool { return d.Name != leader })]
}

// A user makes calls that must succeed.
type user struct {
	t   *testing.T
	via rpc.Caller
}

func (u user) cluster() rpc.ClusterStatus {
	u.t.Helper()
	return must(rpc.GetCluster.Call(u.t.Context(), u.via, rpc.Empty{}))(u.t)
}

func (u user) draft(maps, reduces int) rpc.JobSpec {
	u.t.Helper()
	return rpc.JobSpec{
		ID: must(rpc.NewJobID.Call(u.t.Context(), u.via, rpc.Empty{}))(u.t), Name: "test", Queue: "default",
		Files: rpc.JobFiles{Plan: rpc.StagedFile{Path: "plan"}, Builtin: "examples"},
		Maps:  maps, Reduces: reduces, Rules: [2]rpc.TaskRules{{MaxAttempts: 4}, {MaxAttempts: 4}}, SlowStart: 0.05,
	}
}

func (u user) submit(maps, reduces int) rpc.JobSpec {
	u.t.Helper()
	spec := u.draft(maps, reduces)
	must(rpc.SubmitJob.Call(u.t.Context(), u.via, spec))(u.t)
	return spec
}

func (u user) job(id rpc.JobID) rpc.JobReport {
	u.t.Helper()
	return must(rpc.GetJob.Call(u.t.Context(), u.via, rpc.JobQuery{ID: id}))(u.t)
}

func (u user) list() []rpc.JobStatus {
	u.t.Helper()
	return must(rpc.ListJobs.Call(u.t.Context(), u.via, rpc.JobFilter{All: true}))(u.t)
}

// killed submits a job and kills it, which retires it if there is no tracker.
func (u user) killed() rpc.JobID {
	u.t.Helper()
	id := u.submit(1, 1).ID
	must(rpc.KillJob.Call(u.t.Context(), u.via, id))(u.t)
	return id
}

// A tracker is a TaskTracker whose attempts end when the test says so.
type tracker struct {
	t        *testing.T
	via      rpc.Caller
	beat     rpc.Heartbeat
	launched []rpc.AttemptID
}

func newTracker(t *testing.T, via rpc.Caller) *tracker {
	tt := &tracker{t: t, via: via}
	tt.beat = rpc.Heartbeat{Joining: true, Tracker: rpc.TrackerInfo{Incarnation: 7, Address: "tt:1", MapSlots: 2, ReduceSlots: 1}}
	tt.heartbeat()
	return tt
}

func (tt *tracker) heartbeat() {
	tt.t.Helper()
	tt.beat.Sequence++
	reply := must(rpc.SendHeartbeat.Call(tt.t.Context(), tt.via, tt.beat))(tt.t)
	if reply.Reinitialise || len(reply.KillAttempts) > 0 {
		tt.t.Fatalf("the tracker's work is thrown away: %+v", reply)
	}
	tt.beat.Joining = false
	tt.beat.Attempts = slices.DeleteFunc(tt.beat.Attempts, func(r rpc.AttemptReport) bool { return r.State.Finished() })
	for _, launch := range reply.Launch {
		tt.launched = append(tt.launched, launch.Attempt)
		tt.beat.Attempts = append(tt.beat.Attempts, rpc.AttemptReport{ID: launch.Attempt, Slot: launch.Slot})
	}
}

// step lets every attempt succeed, and fetches the next ones.
func (tt *tracker) step() {
	tt.t.Helper()
	for i := range tt.beat.Attempts {
		report := &tt.beat.Attempts[i]
		report.State = rpc.AttemptSucceeded
		report.Counters = rpc.Counters{{CounterName: rpc.CounterName{Group: "test", Name: "tasks"}, Value: 1}}
	}
	tt.heartbeat()
}

// finish runs a job to its end, and checks that it ran each of its tasks once.
func (tt *tracker) finish(u user, spec rpc.JobSpec) {
	tt.t.Helper()
	for tt.step(); len(tt.beat.Attempts) > 0; {
		tt.step()
	}
	tasks := spec.Maps + spec.Reduces + 2
	launched := slices.DeleteFunc(slices.Clone(tt.launched), func(id rpc.AttemptID) bool { return id.Task.Job != spec.ID })
	report := u.job(spec.ID)
	if report.Status.State != rpc.JobSucceeded || report.Counters.Get("test", "tasks") != int64(tasks) || len(launched) != tasks {
		tt.t.Fatalf("want success with %d attempts; launched %v and got %+v", tasks, launched, report)
	}
}
