package state

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

func TestJobIDsAreNeverReused(t *testing.T) {
	s := New()
	issue := func(stamp int64) rpc.JobID {
		id := s.NextJobID(stamp)
		if _, err := s.Apply(&IssueID{ID: id}); err != nil {
			t.Fatal(err)
		}
		return id
	}
	first := issue(500)
	equal(t, first, rpc.JobID{Stamp: 500, Number: 1})
	for range rpc.MaxJobNumber - 2 {
		issue(600)
	}
	equal(t, issue(600), rpc.JobID{Stamp: 500, Number: rpc.MaxJobNumber})
	equal(t, issue(400), rpc.JobID{Stamp: 501, Number: 1}) // though the clock went back
	last := issue(400)

	for id, want := range map[rpc.JobID]error{last: nil, first: ErrStale, {Stamp: 501, Number: 3}: ErrStale} {
		_, err := s.Apply(&Submit{Spec: testSpec(id, 1, 1)})
		equal(t, err, want)
	}
}

func TestMalformedSpecsAreRefused(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for want, spoil := range map[string]func(*rpc.JobSpec){
		"-1 maps":             func(s *rpc.JobSpec) { s.Maps = -1 },
		"1000001 maps":        func(s *rpc.JobSpec) { s.Maps = conf.MaxMaps + 1 },
		"-1 reduces":          func(s *rpc.JobSpec) { s.Reduces = -1 },
		"locations for 2":     func(s *rpc.JobSpec) { s.Locations.Ends = make([]int32, 2) },
		"3 is not a priority": func(s *rpc.JobSpec) { s.Priority = 3 },
		"1 to 100 attempts":   func(s *rpc.JobSpec) { s.Rules[rpc.ReduceTask].MaxAttempts = 0 },
		"slow start is NaN":   func(s *rpc.JobSpec) { s.SlowStart = math.NaN() },
		"a plan or a program": func(s *rpc.JobSpec) { s.Files.Builtin = "" },
		"longer than 4096":    func(s *rpc.JobSpec) { s.Name = long },
		"a location of a":     func(s *rpc.JobSpec) { s.Locations.Add(rpc.Location{Host: long}) },
		"it does not list":    func(s *rpc.JobSpec) { s.Locations.Replicas = []int32{0} },
		"are out of range":    func(s *rpc.JobSpec) { s.Locations.Ends = []int32{1} },
		"than 256 locations":  func(s *rpc.JobSpec) { s.Locations.Add(make([]rpc.Location, 257)...) },
	} {
		spec := testSpec(rpc.JobID{}, 1, 1)
		spoil(&spec)
		if _, _, err := Submission(spec, "ada"); rpc.CodeOf(err) != rpc.Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestLocationsAreLoggedInPages(t *testing.T) {
	s := New()
	spec := testSpec(s.NextJobID(1), 40_000, 1)
	var splits [][]rpc.Location
	for i := range spec.Maps {
		splits = append(splits, []rpc.Location{{Host: fmt.Sprint("host", i%10_000), Rack: "/r"}, {Host: "spare"}}[:i%3])
		spec.Locations.Add(splits[i]...)
	}
	submit, pages, err := Submission(spec, "ada")
	equal(t, err, nil)
	commands := []Command{&IssueID{ID: spec.ID}, submit}
	for _, page := range pages {
		commands = append(commands, page)
	}
	for _, c := range commands {
		if _, err := s.Apply(c); err != nil || len(EncodeCommand(c)) > MaxEntrySize {
			t.Fatalf("a %T of %d bytes gave %v", c, len(EncodeCommand(c)), err)
		}
	}
	placement := s.Jobs[spec.ID].Placement
	equal(t, len(placement.Places), 10_001)
	for split, want := range splits {
		got := []rpc.Location{}
		for _, i := range placement.Of(split) {
			got = append(got, placement.Places[i])
		}
		equal(t, got, want)
	}
}

func TestBadEntriesAreErrors(t *testing.T) {
	good := append(EncodeCommand(&Retain{Jobs: 7}), EncodeCommand(joining("a", 1))...)
	commands, err := DecodeEntry(good)
	equal(t, err, nil)
	equal(t, commands, []Command{&Retain{Jobs: 7}, joining("a", 1)})
	for _, bad := range [][]byte{{0}, {200}, {1}, good[:len(good)-1]} {
		if _, err := DecodeEntry(bad); err == nil {
			t.Errorf("%x was decoded", bad)
		}
	}
}

// Whatever comes in whatever order, story.try's checks hold, and an outcome that
// was decided stays so.
func TestRandomCommands(t *testing.T) {
	outcomes := map[rpc.JobState]int{}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := newStory(t, 1+random.IntN(3), random.IntN(3))
			for step := 0; s.retired == nil && step < 2000; step++ {
				decided, phase := s.job.decided(), s.job.Phase
				// Most are stale, and to check each of those in full would take long.
				c := randomCommand(s, random)
				if _, err := s.Clone().Apply(c); err == nil || step%10 == 0 {
					_, _ = s.try(c)
				}
				if decided && s.job.Phase != phase {
					t.Fatalf("%T%+v reversed a decision", c, c)
				}
			}
			outcomes[s.report().Status.State]++
		})
	}
	if len(outcomes) != 3 || outcomes[rpc.JobSucceeded]*outcomes[rpc.JobFailed]*outcomes[rpc.JobKilled] == 0 {
		t.Errorf("the jobs ended as %v", outcomes)
	}
}

func randomCommand(s *story, random *rand.Rand) Command {
	pick := func(kind rpc.TaskKind) string {
		if len(s.job.Tasks[kind]) == 0 {
			return "s0"
		}
		return fmt.Sprintf("%.1s%d", kind, random.IntN(len(s.job.Tasks[kind])))
	}
	task, tracker := pick(rpc.TaskKind(random.IntN(int(TaskKinds)))), []string{"a", "b"}[random.IntN(2)]
	switch n := random.IntN(300); {
	case n == 0:
		return s.killing()
	case n < 3:
		return &LoseTracker{tracker, s.incarnation(tracker)}
	case n < 12:
		return joining(tracker, random.Uint64())
	case n < 40:
		return &LoseOutput{Map: s.latest(pick(rpc.MapTask)), Reduce: s.latest(pick(rpc.ReduceTask)), Tracker: tracker}
	case n < 170:
		return s.launching(tracker, task)
	}
	results := []rpc.AttemptState{rpc.AttemptSucceeded, rpc.AttemptSucceeded, rpc.AttemptSucceeded, rpc.AttemptFailed, rpc.AttemptKilled}
	return s.ending(task, rpc.AttemptReport{
		State: results[random.IntN(len(results))], Digest: random.Uint64N(2), Counters: rpc.Counters{counter(task, random.Int64())},
	})
}

func (s *story) incarnation(name string) uint64 {
	if tracker := s.Trackers[name]; tracker != nil {
		return tracker.Info.Incarnation
	}
	return 0
}
