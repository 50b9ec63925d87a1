package tasktracker

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

var (
	testJob  = rpc.JobID{Stamp: 1, Number: 1}
	testPeer = rpc.Peer{Name: "tasktracker-1", Role: rpc.RoleTaskTracker}
)

func attemptOf(kind rpc.TaskKind, index int) rpc.AttemptID {
	return rpc.AttemptID{Task: rpc.TaskID{Job: testJob, Kind: kind, Index: index}}
}

func trackerOf(t *testing.T, leader *rpc.Server) *Tracker {
	t.Helper()
	return trackerOn(t, []string{t.TempDir()}, leader)
}

// trackerOn takes settings, which alternate with their values.
func trackerOn(t *testing.T, dirs []string, leader *rpc.Server, settings ...string) *Tracker {
	t.Helper()
	values := map[string]string{}
	for i := 0; i < len(settings); i += 2 {
		values[settings[i]] = settings[i+1]
	}
	c, err := conf.FromValues(values)
	must(t, err)
	log := logrus.New()
	log.SetOutput(io.Discard)
	tracker, err := OpenEmbedded(c, dirs, rpc.NewClient("leader", leader.InMemory(t.Context(), testPeer)), log)
	if err != nil {
		t.Fatal(err)
	}
	return tracker
}

// A script is a leader whose part the test plays.
type script chan exchange

type exchange struct {
	rpc.Heartbeat
	reply chan rpc.HeartbeatReply // closed to lose the reply
}

// runTracker starts a tracker that has joined a leader of term 5.
func runTracker(t *testing.T) script {
	s := make(script)
	leader := new(rpc.Server)
	rpc.Handle(leader, rpc.SendHeartbeat, func(ctx context.Context, _ rpc.Peer, beat rpc.Heartbeat) (rpc.HeartbeatReply, error) {
		e := exchange{beat, make(chan rpc.HeartbeatReply, 1)}
		for offer := s; ; offer = nil {
			select {
			case offer <- e:
			case reply, ok := <-e.reply:
				if !ok {
					return reply, rpc.Errorf(rpc.Unavailable, "lost")
				}
				return reply, nil
			case <-ctx.Done():
				return rpc.HeartbeatReply{}, ctx.Err()
			}
		}
	})
	tracker, stopped := trackerOf(t, leader), make(chan error)
	go func() { stopped <- tracker.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	first := s.latest()
	if !first.Joining {
		t.Fatal("the first heartbeat does not ask to join")
	}
	first.reply <- rpc.HeartbeatReply{Term: 5}
	return s
}

// latest returns the heartbeat that the tracker is left waiting on.
func (s script) latest() exchange {
	newest := <-s
	for {
		synctest.Wait()
		select {
		case e := <-s:
			if e.Sequence > newest.Sequence {
				newest = e
			}
		default:
			return newest
		}
	}
}

// doomed is a launch that fails without a child, as its plan is missing.
var doomed = []rpc.Launch{{Attempt: attemptOf(rpc.MapTask, 0), Job: &rpc.JobBrief{Files: rpc.JobFiles{Builtin: "any", Plan: rpc.StagedFile{Path: "/no/such/plan"}}}}}

func TestAResultIsRepeatedUntilItIsAcknowledged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runTracker(t)
		s.latest().reply <- rpc.HeartbeatReply{Term: 5, Launch: doomed}
		wantResult := func() exchange {
			e := s.latest()
			if len(e.Attempts) != 1 || e.Attempts[0].State != rpc.AttemptFailed || !strings.Contains(e.Attempts[0].Diagnostic, "/no/such/plan") {
				t.Fatalf("the heartbeat has %+v", e.Attempts)
			}
			return e
		}
		close(wantResult().reply)
		wantResult().reply <- rpc.HeartbeatReply{Term: 4}
		wantResult().reply <- rpc.HeartbeatReply{Term: 6}

		e := s.latest()
		if len(e.Attempts) != 0 || len(e.Jobs) != 1 {
			t.Fatalf("after the acknowledgement: %+v", e.Heartbeat)
		}
		e.reply <- rpc.HeartbeatReply{Term: 6, KillJobs: e.Jobs}
		if e = s.latest(); len(e.Jobs) != 0 {
			t.Errorf("after the job retired: %+v", e.Heartbeat)
		}
	})
}

func TestAnOlderTermIsObeyedOnlyOnceTheClusterIsSeenToBeNew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runTracker(t)
		start := time.Now()
		e := s.latest()
		for ; !e.Joining; e = s.latest() {
			if len(e.Attempts) > 0 {
				t.Fatal("the tracker obeyed a deposed leader")
			}
			e.reply <- rpc.HeartbeatReply{Term: 2, Launch: doomed}
		}
		if waited := time.Since(start); waited < stalePatience {
			t.Errorf("the tracker dropped its work after %v", waited)
		}
		e.reply <- rpc.HeartbeatReply{Term: 2, Launch: doomed}
		if e = s.latest(); e.Joining || len(e.Attempts) != 1 {
			t.Errorf("in the new cluster: %+v", e.Heartbeat)
		}
	})
}

func TestADisownedTrackerJoinsAnewAndEmpty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runTracker(t)
		s.latest().reply <- rpc.HeartbeatReply{Term: 5, Launch: doomed}
		before := s.latest()
		before.reply <- rpc.HeartbeatReply{Term: 5, Reinitialise: true}
		if e := s.latest(); !e.Joining || e.Tracker.Incarnation == before.Tracker.Incarnation || len(e.Attempts)+len(e.Jobs) > 0 {
			t.Errorf("got %+v", e.Heartbeat)
		}
	})
}

func TestRestingTrackerSendsOnlyWhatCannotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rest = 2 * time.Second
		s, start := runTracker(t), time.Now()
		s.latest().reply <- rpc.HeartbeatReply{Term: 5, Rest: rest, Launch: doomed}
		e := s.latest()
		if !e.HasResult() || time.Since(start) > 0 {
			t.Fatalf("after %v came %+v", time.Since(start), e.Heartbeat)
		}
		e.reply <- rpc.HeartbeatReply{Term: 5, Rest: rest}
		if s.latest(); time.Since(start) != rest {
			t.Errorf("it rested for %v", time.Since(start))
		}
	})
}
