//go:build linux

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"howdah/rpc"
)

const (
	mapSlots, reduceSlots = 8, 4
	hostsPerRack          = 40
	// retryPause is the real tracker's.
	retryPause = 100 * time.Millisecond

	recordsPerMap = 1_234_567
)

var inputRecords = rpc.CounterName{Group: rpc.FrameworkGroup, Name: "Map input records"}

// mapCounters are those of a word count's map.
var mapCounters = rpc.Counters{
	{CounterName: inputRecords, Value: recordsPerMap},
	{CounterName: rpc.CounterName{Group: rpc.InputGroup, Name: "Bytes Read"}, Value: 128 << 20},
	{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: "Map output records"}, Value: 17 * recordsPerMap},
	{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: "Combine input records"}, Value: 17 * recordsPerMap},
	{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: "Combine output records"}, Value: 80_000},
	{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: "Spilled Records"}, Value: 80_000},
	{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: "CPU time spent (ms)"}, Value: 4321},
}

func trackerName(i int) string { return fmt.Sprint("tasktracker-", i+1) }

func locationOf(i int) rpc.Location {
	return rpc.Location{Host: fmt.Sprintf("worker-%05d.prod.dc1.example.com", i), Rack: fmt.Sprintf("/dc1/rack-%03d", i/hostsPerRack)}
}

// A tracker heartbeats as a TaskTracker does, through the same rpc.Leader, which sets
// its pace. But its attempts only let time pass.
type tracker struct {
	info    rpc.TrackerInfo
	leader  *rpc.Leader
	mapTime time.Duration
	diary   *diary

	sequence, term uint64
	jobs           []rpc.JobID
	attempts       []attempt
	// spare is the memory of a heartbeat that a leader has answered.
	spare []rpc.AttemptReport
}

type attempt struct {
	id    rpc.AttemptID
	slot  rpc.TaskKind
	width int
	// due is when it ends, or ended, with the outcome.
	started, due time.Duration
	outcome      rpc.AttemptState
}

var epoch = time.Now()

// now is the time since the epoch.
func now() time.Duration { return time.Since(epoch) }

func newTracker(i int, c commission, d *diary) *tracker {
	at := locationOf(i)
	return &tracker{
		info:   rpc.TrackerInfo{Address: at.Host + ":7150", Location: at, MapSlots: mapSlots, ReduceSlots: reduceSlots, MemoryMB: 64 << 10},
		leader: rpc.DialLeader(c.JobTrackers, get(rpc.LoadCredentials(c.KeysDir, trackerName(i)))), mapTime: c.MapTime, diary: d,
	}
}

// live never returns.
func (t *tracker) live(hasJoined func()) {
	t.info.Incarnation = rand.Uint64()
	for joined := false; ; {
		beat := t.report()
		beat.Joining = !joined
		call, done := t.untilNews(&beat)
		reply, err := rpc.SendHeartbeat.Call(call, t.leader, beat)
		interrupted := err != nil && call.Err() != nil
		done()
		switch {
		case interrupted:
		case rpc.CodeOf(err) == rpc.Refused:
			fail("a heartbeat was refused: %v", err)
		case err != nil || reply.Term < t.term:
			t.diary.note(func(n *news) { n.Failed++ })
			time.Sleep(retryPause)
		case reply.Reinitialise:
			fail("the leader has given up the tracker on %s", t.info.Location.Host)
		default:
			joined = true
			hasJoined()
			t.obey(beat, reply)
			t.spare = beat.Attempts[:0]
			if reply.Rest > 0 {
				time.Sleep(min(reply.Rest, t.nextEnd()-now()))
			}
		}
	}
}

func (t *tracker) report() rpc.Heartbeat {
	t.sequence++
	beat := rpc.Heartbeat{Tracker: t.info, Sequence: t.sequence, Jobs: slices.Clone(t.jobs), Attempts: t.spare}
	t.spare = nil
	now := now()
	for _, a := range t.attempts {
		report := rpc.AttemptReport{ID: a.id, Slot: a.slot, Width: a.width}
		if now < a.due {
			report.Progress = float64(now-a.started) / float64(a.due-a.started)
		} else if report.State = a.outcome; a.outcome == rpc.AttemptSucceeded && a.id.Task.Kind == rpc.MapTask {
			report.Progress, report.Counters, report.Wrote = 1, mapCounters, true
		}
		beat.Attempts = append(beat.Attempts, report)
	}
	return beat
}

// untilNews ends a call when an attempt does, unless it will be answered at once.
func (t *tracker) untilNews(beat *rpc.Heartbeat) (context.Context, context.CancelFunc) {
	if len(t.attempts) == 0 || beat.HasResult() {
		return context.Background(), func() {}
	}
	return context.WithDeadline(context.Background(), epoch.Add(t.nextEnd()))
}

func (t *tracker) nextEnd() time.Duration {
	next := time.Duration(math.MaxInt64)
	for _, a := range t.attempts {
		next = min(next, a.due)
	}
	return next
}

func (t *tracker) obey(beat rpc.Heartbeat, reply rpc.HeartbeatReply) {
	if reply.Term > t.term {
		t.term = reply.Term
		t.diary.note(func(n *news) { n.Terms = append(n.Terms, reply.Term) })
	}
	now := now()
	for i, reported := range slices.Backward(beat.Attempts) {
		if a := t.attempts[i]; reported.State.Finished() {
			if a.id.Task.Kind == rpc.MapTask && a.outcome == rpc.AttemptSucceeded {
				t.diary.note(func(n *news) { n.Acknowledged = append(n.Acknowledged, now-a.due) })
			}
			t.attempts = slices.Delete(t.attempts, i, i+1)
		}
	}
	for _, id := range reply.KillAttempts {
		if i := t.find(id); i >= 0 && now < t.attempts[i].due {
			t.attempts[i].outcome, t.attempts[i].due = rpc.AttemptKilled, now
		}
	}
	t.jobs = slices.DeleteFunc(t.jobs, func(id rpc.JobID) bool { return slices.Contains(reply.KillJobs, id) })
	for _, launch := range reply.Launch {
		if t.find(launch.Attempt) < 0 {
			t.launch(launch, now)
		}
	}
}

func (t *tracker) find(id rpc.AttemptID) int {
	return slices.IndexFunc(t.attempts, func(a attempt) bool { return a.id == id })
}

func (t *tracker) launch(order rpc.Launch, now time.Duration) {
	task, takes := order.Attempt.Task, 10*time.Millisecond
	if !slices.Contains(t.jobs, task.Job) {
		t.jobs = append(t.jobs, task.Job)
	}
	if task.Kind == rpc.MapTask {
		takes = t.mapTime/2 + rand.N(t.mapTime)
		t.diary.note(func(n *news) { n.Launched = append(n.Launched, task) })
	} else if order.Commit && len(order.Winners) != order.Maps {
		fail("%v is to publish %d of %d maps", order.Attempt, len(order.Winners), order.Maps)
	}
	t.attempts = append(t.attempts, attempt{order.Attempt, order.Slot, order.Width, now, now + takes, rpc.AttemptSucceeded})
}
