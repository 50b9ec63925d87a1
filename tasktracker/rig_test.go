package tasktracker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/proctree"
)

// The test binary is also the job's program.
func TestMain(m *testing.M) {
	if parent, err := rpc.DialParent(); err == nil {
		obeyPlans(parent)
	}
	m.Run()
}

// obeyPlans is a child whose plan is a script for sh, which gets the attempt's
// particulars in its environment. What it writes to $ORDERS the child does next.
func obeyPlans(tracker *rpc.Parent) {
	ctx := context.Background()
	go func() {
		tracker.AwaitEnd()
		os.Exit(1)
	}()
	var result rpc.TaskResult
	for {
		a, err := rpc.GetTask.Call(ctx, tracker, result)
		if err != nil {
			os.Exit(1)
		}
		ordersPath := filepath.Join(a.ScratchDir, "orders")
		script := exec.Command("sh", a.PlanPath)
		script.Dir, script.Stdout, script.Stderr = a.WorkDir, os.Stdout, os.Stderr
		script.Env = append(os.Environ(), "ORDERS="+ordersPath, "JOB_DIR="+a.JobDir, "OUTPUT="+a.OutputPath)
		result = rpc.TaskResult{}
		if err := script.Run(); err != nil {
			result.Failure = err.Error()
		}
		result.Counters = rpc.Counters{{CounterName: rpc.CounterName{Name: "pid"}, Value: int64(os.Getpid())}}
		orders, _ := os.ReadFile(ordersPath)
		order, argument, _ := strings.Cut(strings.TrimSpace(string(orders)), " ")
		switch order {
		case "hang":
			hangWithTheUmbilicalUp()
		case "exit":
			os.Exit(3)
		case "fail":
			result.Failure = argument
		case "report":
			for _, err := os.Stat(argument); err != nil; _, err = os.Stat(argument) {
				_, _ = rpc.ReportProgress.Call(ctx, tracker, rpc.Progress{Status: strings.Repeat("é", 1<<10)})
				time.Sleep(10 * time.Millisecond)
			}
		case "count":
			for i := range 3 * rpc.MaxCounters {
				result.Counters = append(result.Counters, rpc.Counter{CounterName: rpc.CounterName{Name: fmt.Sprintf("%-1000d", i)}})
			}
		}
	}
}

func hangWithTheUmbilicalUp() { time.Sleep(time.Hour) }

// A rig is a running tracker, with real children, and a leader that does as the
// test says.
type rig struct {
	*Tracker
	t     *testing.T
	dir   string // for the test's own files
	stop  func()
	tasks int

	mu      sync.Mutex
	unheard rpc.HeartbeatReply // given until a heartbeat shows that they were obeyed
	latest  rpc.Heartbeat
	results map[rpc.AttemptID]rpc.AttemptReport
}

// newRig leaves the tracker to be started.
func newRig(t *testing.T, diskCount int, settings ...string) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir(), results: map[rpc.AttemptID]rpc.AttemptReport{}}
	settings = append(settings, conf.TaskLogDir.Name, t.TempDir())
	leader := new(rpc.Server)
	rpc.Handle(leader, rpc.SendHeartbeat, r.answer)
	var dirs []string
	for range diskCount {
		dirs = append(dirs, filepath.Join(t.TempDir(), "disk"))
	}
	r.Tracker = trackerOn(t, dirs, leader, settings...)
	r.embedded = false
	r.info.MapSlots = 16
	return r
}

func (r *rig) start() *rig {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := r.Run(ctx); err != nil {
			r.t.Error(err)
		}
	})
	r.stop = func() {
		cancel()
		running.Wait()
	}
	r.t.Cleanup(r.stop)
	return r
}

func (r *rig) answer(ctx context.Context, _ rpc.Peer, beat rpc.Heartbeat) (rpc.HeartbeatReply, error) {
	_ = rpc.Pause(ctx, 10*time.Millisecond)
	r.mu.Lock()
	defer r.mu.Unlock()
	if beat.Sequence < r.latest.Sequence {
		return rpc.HeartbeatReply{}, nil
	}
	r.latest = beat
	for _, report := range beat.Attempts {
		r.unheard.Launch = slices.DeleteFunc(slices.Clone(r.unheard.Launch), func(l rpc.Launch) bool { return l.Attempt == report.ID })
		if report.State.Finished() {
			r.results[report.ID] = report
		}
	}
	return r.unheard, nil
}

func (r *rig) order(change func(*rpc.HeartbeatReply)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.unheard)
}

func (r *rig) heartbeat() rpc.Heartbeat {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) stage(name, content string) rpc.StagedFile {
	must(r.t, os.WriteFile(r.path(name), []byte(content), 0o700))
	sum := sha256.Sum256([]byte(content))
	return rpc.StagedFile{Path: r.path(name), SHA256: hex.EncodeToString(sum[:])}
}

// job returns a launch for a job whose tasks run a script. $HERE is the rig's directory.
func (r *rig) job(script string) rpc.Launch {
	plan := r.stage("plan", fmt.Sprintf("HERE='%s'\n%s", r.dir, script))
	return rpc.Launch{Attempt: attemptOf(rpc.MapTask, 0), Job: &rpc.JobBrief{Files: rpc.JobFiles{Plan: plan, Builtin: "any"}}}
}

// begin launches the job's next task.
func (r *rig) begin(launch rpc.Launch) rpc.AttemptID {
	launch.Attempt.Task.Index = r.tasks
	r.tasks++
	r.order(func(reply *rpc.HeartbeatReply) { reply.Launch = append(slices.Clone(reply.Launch), launch) })
	return launch.Attempt
}

// await wants an attempt to end in a state, and for reasons that hold the fragments.
func (r *rig) await(id rpc.AttemptID, state rpc.AttemptState, fragments ...string) (report rpc.AttemptReport) {
	r.t.Helper()
	eventually(r.t, id.String()+" ends", func() (ended bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		report, ended = r.results[id]
		return ended
	})
	if report.State != state {
		r.t.Fatalf("%s ended in state %d, not %d: %s", id, report.State, state, report.Diagnostic)
	}
	wantAll(r.t, report.Diagnostic, fragments...)
	return report
}

// succeed runs the job's next task, and returns its child's process id.
func (r *rig) succeed(launch rpc.Launch) int64 {
	r.t.Helper()
	return r.await(r.begin(launch), rpc.AttemptSucceeded).Counters.Get("", "pid")
}

func (r *rig) awaitStatus(want string) {
	r.t.Helper()
	eventually(r.t, "an attempt says "+want, func() bool {
		return slices.ContainsFunc(r.heartbeat().Attempts, func(a rpc.AttemptReport) bool { return a.Status == want })
	})
}

func (r *rig) stderr(id rpc.AttemptID) string {
	page, err := r.logs.Read(r.t.Context(), rpc.LogQuery{Attempt: id, Logs: []rpc.LogPosition{{Name: rpc.StderrLog}}}, true)
	must(r.t, err)
	return string(page.Logs[0].Data)
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(r.path(name)) // it may be yet to come
	return string(content)
}

// living returns those of the processes listed in a file that still run.
func (r *rig) living(name string) (pids []int) {
	for word := range strings.FieldsSeq(r.read(name)) {
		state, _ := proctree.Output(exec.Command("ps", "-o", "stat=", "-p", word)) // it fails if there is none
		if pid, _ := strconv.Atoi(word); len(state) > 0 && !strings.Contains(state, "Z") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantAll(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("want %q in:\n%.2000s", fragment, text)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
