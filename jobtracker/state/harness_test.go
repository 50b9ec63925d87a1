package state

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"howdah/rpc"
)

// A story is a state with one job and the trackers a and b. It checks the
// machine's promises after every command.
type story struct {
	t *testing.T
	*State
	job     *Job
	retired *rpc.JobReport
}

func testSpec(id rpc.JobID, maps, reduces int) rpc.JobSpec {
	return rpc.JobSpec{
		ID: id, Files: rpc.JobFiles{Plan: rpc.StagedFile{Path: "plan"}, Builtin: "examples"},
		Maps: maps, Reduces: reduces, Rules: [2]rpc.TaskRules{{MaxAttempts: 4}, {MaxAttempts: 2}},
	}
}

func joining(name string, incarnation uint64) *Join {
	return &Join{Name: name, Info: rpc.TrackerInfo{
		Incarnation: incarnation, Address: name + ":1", Location: rpc.Location{Host: name, Rack: "/" + name}, MapSlots: 3, ReduceSlots: 2,
	}}
}

func newStory(t *testing.T, maps, reduces int) *story {
	s := &story{t: t, State: New()}
	id := rpc.JobID{Stamp: 1, Number: 1}
	s.do(joining("a", 1), joining("b", 1), &IssueID{ID: id}, &Clock{1000}, &Submit{Spec: testSpec(id, maps, reduces), User: "ada"}, &Clock{2000})
	s.job = s.Jobs[id]
	return s
}

// working returns a story whose job is set up.
func working(t *testing.T, maps, reduces int) *story {
	s := newStory(t, maps, reduces)
	s.run("a", "s0")
	return s
}

// try applies a command. It checks that a replica restored from a snapshot does
// the same with the logged command, that a clone is unaffected, and that neither
// a rejected nor a repeated command changes anything.
func (s *story) try(c Command) (Effects, error) {
	s.t.Helper()
	frozen, before := s.Clone(), s.Encode()
	replica, err := Load(bytes.NewReader(before))
	if err != nil {
		s.t.Fatal(err)
	}
	logged, err := DecodeEntry(EncodeCommand(c))
	if err != nil {
		s.t.Fatal(err)
	}
	replicaEffects, _ := replica.Apply(logged[0])
	effects, err := s.Apply(c)
	_, again := s.Apply(c)
	after := s.Encode()

	switch {
	case again == nil:
		s.t.Fatalf("%T%+v was applied twice", c, c)
	case !bytes.Equal(replica.Encode(), after) || !reflect.DeepEqual(replicaEffects.Retired, effects.Retired):
		s.t.Fatalf("replicas differ after %T%+v", c, c)
	case !bytes.Equal(frozen.Encode(), before):
		s.t.Fatalf("%T%+v changed a clone", c, c)
	case err != nil && (!bytes.Equal(before, after) || !reflect.DeepEqual(effects, Effects{})):
		s.t.Fatalf("%T%+v was rejected, and had an effect", c, c)
	}
	if err := checkInvariants(s.State); err != nil {
		s.t.Fatalf("after %T%+v: %v", c, c, err)
	}
	if effects.Retired != nil {
		s.retired = &effects.Retired.JobReport
	}
	return effects, err
}

func checkInvariants(s *State) error {
	attempts := 0
	for _, job := range s.Jobs {
		var counts [TaskKinds][taskStates]int
		for kind := range TaskKinds {
			for i, task := range job.Tasks[kind] {
				counts[kind][task.State]++
				latest := rpc.AttemptID{Task: job.TaskID(kind, i), Try: int(task.Tries) - 1}
				running := slices.DeleteFunc(job.AttemptIDs(), func(id rpc.AttemptID) bool { return id.Task != latest.Task })
				if len(running) != int(task.Running) || (len(running) > 0) != (task.State == Running) {
					return fmt.Errorf("%v is in state %d, against its attempts", latest, task.State)
				}
				if kind == rpc.MapTask && job.needs(Output{Map: int32(i), Try: task.Winner}) && s.Trackers[job.winOf(&task).Tracker] == nil {
					return fmt.Errorf("the output of %v is on a lost tracker", latest)
				}
			}
		}
		if counts != job.Counts {
			return fmt.Errorf("the counts are %v, and the tasks add up to %v", job.Counts, counts)
		}
		attempts += len(job.Attempts)
	}
	for name, tracker := range s.Trackers {
		var busy Slots
		queued := 0
		for _, id := range tracker.Attempts {
			attempt, _ := s.Attempt(id)
			if attempt.Width == 0 {
				queued++
			}
			if busy[attempt.Slot] += attempt.Width; attempt.Tracker != name || busy[attempt.Slot] > tracker.Slots()[attempt.Slot] {
				return fmt.Errorf("%v should not be on %s", id, name)
			}
		}
		if attempts -= len(tracker.Attempts); busy != tracker.Busy || queued != tracker.Queued {
			return fmt.Errorf("%s has %v busy and %d queued, and counts %v and %d", name, busy, queued, tracker.Busy, tracker.Queued)
		}
	}
	if attempts != 0 {
		return errors.New("an attempt is on no tracker")
	}
	return nil
}

func (s *story) do(commands ...Command) (last Effects) {
	s.t.Helper()
	for _, c := range commands {
		var err error
		if last, err = s.try(c); err != nil {
			s.t.Fatalf("%T%+v: %v", c, c, err)
		}
	}
	return last
}

func (s *story) stale(commands ...Command) {
	s.t.Helper()
	for _, c := range commands {
		if _, err := s.try(c); !errors.Is(err, ErrStale) {
			s.t.Fatalf("%T%+v gave %v, and should be stale", c, c, err)
		}
	}
}

// latest returns the last attempt of a task that is named like m0, r1, s0 or c0.
func (s *story) latest(task string) rpc.AttemptID {
	id := s.job.TaskID(rpc.TaskKind(strings.IndexByte("mrsc", task[0])), int(task[1]-'0'))
	return rpc.AttemptID{Task: id, Try: int(s.job.task(id).Tries) - 1}
}

func (s *story) launching(tracker, task string) *Launch {
	id := s.latest(task)
	id.Try++
	return &Launch{Attempt: id, Tracker: tracker, Slot: id.Task.Kind % SlotKinds}
}

func (s *story) launch(tracker string, tasks ...string) {
	s.t.Helper()
	for _, task := range tasks {
		s.do(s.launching(tracker, task))
	}
}

func (s *story) ending(task string, report rpc.AttemptReport) *End {
	report.ID = s.latest(task)
	return Ending(s.job.Attempts[report.ID].Tracker, report)
}

func (s *story) succeed(task string, digest uint64, counters ...rpc.Counter) Effects {
	s.t.Helper()
	wrote := s.latest(task).Task.Kind == s.job.writers()
	return s.do(s.ending(task, rpc.AttemptReport{State: rpc.AttemptSucceeded, Digest: digest, Counters: counters, Wrote: wrote}))
}

func reduceWinners(tries ...int) (winners []rpc.Winner) {
	for index, try := range tries {
		winners = append(winners, rpc.Winner{Kind: rpc.ReduceTask, Index: index, Try: try})
	}
	return winners
}

// run launches tasks, and has each succeed.
func (s *story) run(tracker string, tasks ...string) {
	s.t.Helper()
	for _, task := range tasks {
		s.launch(tracker, task)
		s.succeed(task, 0)
	}
}

// fail launches a task on a, and has it fail, some times over.
func (s *story) fail(task string, times int, diagnostic string) {
	s.t.Helper()
	for range times {
		s.launch("a", task)
		s.do(s.ending(task, rpc.AttemptReport{State: rpc.AttemptFailed, Diagnostic: diagnostic}))
	}
}

func (s *story) killing() *Kill { return &Kill{Job: s.job.Spec.ID, User: "bob"} }

func (s *story) report() rpc.JobReport {
	if s.retired != nil {
		return *s.retired
	}
	return s.job.Report(s.job.Status(UnderWay{}))
}

// want checks a picture of the job: its state, its phase if it is live, and then
// its setup, maps, reduces and cleanup, as . waiting, > running, W won or F failed.
func (s *story) want(picture string) {
	s.t.Helper()
	parts := []string{s.report().Status.State.String()}
	if s.retired == nil {
		parts = append(parts, []string{"setting-up", "working", "committing", "aborting"}[s.job.Phase])
		for _, kind := range []rpc.TaskKind{rpc.SetupTask, rpc.MapTask, rpc.ReduceTask, rpc.CleanupTask} {
			var states []byte
			for _, task := range s.job.Tasks[kind] {
				states = append(states, ".>WF"[task.State])
			}
			parts = append(parts, "["+string(states)+"]")
		}
	}
	equal(s.t, strings.Join(parts, " "), picture)
}

func (s *story) wantCounters(want ...string) {
	s.t.Helper()
	var got []string
	for _, c := range s.report().Counters {
		got = append(got, fmt.Sprintf("%s=%d", c.Name, c.Value))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the counters are %q, want %q", got, want)
	}
}

func counter(name string, value int64) rpc.Counter {
	return rpc.Counter{CounterName: rpc.CounterName{Group: "test", Name: name}, Value: value}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}
