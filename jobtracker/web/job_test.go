package web

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A story takes a job through the real state machine, in waves that fill every slot.
type story struct {
	t        testing.TB
	state    *state.State
	job      *state.Job
	trackers int
	random   *rand.Rand
}

const slotsEach = 8

func trackerName(i int) string { return fmt.Sprintf("tasktracker-%d", i+1) }

func (s *story) do(command state.Command) {
	s.t.Helper()
	if _, err := s.state.Apply(command); err != nil {
		s.t.Fatalf("%+v: %v", command, err)
	}
}

// newStory has all the maps done, one in a thousand at its second try, and all the
// reduces but the last. The first reduce has ten times the others' input.
func newStory(t testing.TB, trackers, maps, reduces int) *story {
	s := &story{t: t, state: state.New(), trackers: trackers, random: rand.New(rand.NewPCG(1, 2))}
	s.do(&state.Clock{Now: 1_800_000_000_000})
	place := func(i int) rpc.Location { return rpc.Location{Host: trackerName(i), Rack: fmt.Sprint("/rack", i/4)} }
	for i := range trackers {
		s.do(&state.Join{Name: trackerName(i), Info: rpc.TrackerInfo{
			Incarnation: 1, Address: "host:1", Location: place(i), MapSlots: slotsEach, ReduceSlots: slotsEach,
		}})
	}
	spec := rpc.JobSpec{
		ID: s.state.NextJobID(202701010000), Name: "sort", Queue: "default", Maps: maps, Reduces: reduces,
		Files: rpc.JobFiles{Builtin: "examples", Plan: rpc.StagedFile{Path: "plan"}}, Rules: [2]rpc.TaskRules{{MaxAttempts: 4}, {MaxAttempts: 4}},
	}
	for i := range maps {
		spec.Locations.Add(place((i + max(i%10-6, 0)) % trackers))
	}
	s.do(&state.IssueID{ID: spec.ID, User: "ada"})
	submit, pages, err := state.Submission(spec, "ada")
	if err != nil {
		t.Fatal(err)
	}
	s.do(submit)
	for _, page := range pages {
		s.do(page)
	}
	s.job = s.state.Jobs[spec.ID]
	s.run(rpc.SetupTask, 1)
	s.run(rpc.MapTask, maps)
	s.run(rpc.ReduceTask, reduces-1)
	return s
}

func (s *story) run(kind rpc.TaskKind, count int) {
	for first := 0; first < count; first += s.trackers * slotsEach {
		var wave []*state.Launch
		for i := first; i < min(first+s.trackers*slotsEach, count); i++ {
			launch := &state.Launch{Attempt: rpc.AttemptID{Task: s.job.TaskID(kind, i)}, Tracker: trackerName(i % s.trackers), Slot: kind % state.SlotKinds}
			s.do(launch)
			wave = append(wave, launch)
		}
		s.do(&state.Clock{Now: s.state.Now + state.Time(1000+s.random.IntN(500)+20_000*int(kind%state.SlotKinds))})
		for _, launch := range wave {
			if kind == rpc.MapTask && launch.Attempt.Task.Index%1000 == 1 {
				s.do(state.Ending(launch.Tracker, rpc.AttemptReport{ID: launch.Attempt, State: rpc.AttemptFailed, Diagnostic: "bad line\nand more"}))
				launch.Attempt.Try++
				s.do(launch)
			}
			s.do(state.Ending(launch.Tracker, rpc.AttemptReport{ID: launch.Attempt, State: rpc.AttemptSucceeded, Counters: countersOf(launch.Attempt.Task)}))
		}
	}
}

func countersOf(task rpc.TaskID) (counters rpc.Counters) {
	input := int64(1 << 20)
	if task.Index == 0 {
		input *= 10
	}
	for name, value := range map[string]int64{rpc.MergeTime: 2000, rpc.ReduceTime: 7000, "Reduce input records": input} {
		counters = append(counters, rpc.Counter{CounterName: rpc.CounterName{Group: rpc.FrameworkGroup, Name: name}, Value: value})
	}
	return counters
}

// pages returns a way to fetch the story's pages, from a leader at the end of a pipe.
func (s *story) pages() func(path string) string {
	leader := new(rpc.Server)
	rpc.Handle(leader, rpc.GetJob, func(context.Context, rpc.Peer, rpc.JobQuery) (rpc.JobReport, error) {
		status := s.job.Status(state.UnderWay{})
		status.Finished = s.state.Now.Local()
		return s.job.Report(status), nil
	})
	rpc.Handle(leader, rpc.ListAttempts, func(context.Context, rpc.Peer, rpc.AttemptQuery) (rpc.AttemptPage, error) {
		return rpc.AttemptPage{Packed: s.job.Ended.Rows, PackedCount: s.job.Ended.Count}, nil
	})
	mux, ada := http.NewServeMux(), rpc.Peer{Name: "ada", Role: rpc.RoleUser}
	for _, route := range New(Options{
		As: func(user rpc.Peer) *rpc.Leader {
			return rpc.NewLeader(rpc.NewClient("leader", leader.InMemory(s.t.Context(), user)))
		},
		MayModify: func(rpc.Peer, rpc.JobStatus) error { return nil },
	}).Routes() {
		mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) { route.Serve(w, r, ada) })
	}
	return func(path string) string {
		answer := httptest.NewRecorder()
		mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, strings.Replace(path, "JOB", s.job.Spec.ID.String(), 1), nil))
		if answer.Code != http.StatusOK {
			s.t.Fatalf("%s: %d %s", path, answer.Code, answer.Body)
		}
		return answer.Body.String()
	}
}

func decode[V any](t *testing.T, text string) (v V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestJobIsSummedUpFromItsAttempts(t *testing.T) {
	s := newStory(t, 8, 80, 6)
	s.do(&state.LoseTracker{Name: trackerName(7), Incarnation: 1})
	get := s.pages()
	v := decode[jobView](t, get("/api/jobs/JOB"))
	equal(t, "maps", [3]int{v.Maps.Succeeded, v.Maps.Failed, v.Maps.Killed}, [3]int{70, 1, 10})
	equal(t, "node-local maps", v.Locality[0].Maps, 57)
	equal(t, "skew", v.Skew.Ratio, 10)
	largest := v.Skew.Largest[0]
	equal(t, "phases", *largest.Reduce, phases{Shuffle: largest.Elapsed - 9000, Merge: 2000, Reduce: 7000, InputRecords: 10 << 20})
	equal(t, "peak", v.Timeline.Load.Peak, 8*slotsEach)

	lost := decode[attemptsView](t, get("/api/jobs/JOB/attempts?state=killed&tracker=tasktracker-8&size=3&page=4")).Attempts
	equal(t, "the last page", len(lost), 1)
	equal(t, "cause", lost[0].Status, "its output went with its tracker")
	equal(t, "it keeps its time", lost[0].Elapsed >= 1000, true)
	equal(t, "diagnostic", decode[attemptView](t, get("/api/attempts/attempt_202701010000_0001_m_000001_0")).Diagnostic, "bad line\nand more")
}

func TestTimelineOfALargeJobIsSmallAndLeavesNothingOut(t *testing.T) {
	get := newStory(t, 4, 20_000, 10).pages()
	var bars []bar
	for _, row := range decode[jobView](t, get("/api/jobs/JOB")).Timeline.Rows {
		bars = append(bars, row.Bars...)
	}
	counts := map[string]int{}
	for _, b := range bars {
		counts[b.What] += b.Count
	}
	equal(t, "attempts", [...]int{counts["map"], counts["failed"], counts["merge"]}, [...]int{20_000, 20, 9})
	equal(t, "a bar runs backwards", slices.ContainsFunc(bars, func(b bar) bool { return b.End < b.Start }), false)
	if size := len(get("/jobs/JOB")); size > 300<<10 {
		t.Errorf("the page has %d bytes", size)
	}
}

func BenchmarkPagesOf100000Tasks(b *testing.B) {
	get := newStory(b, 100, 99_000, 1000).pages()
	for _, page := range [][2]string{
		{"overview", "/jobs/JOB"},
		{"attempts", "/jobs/JOB/attempts?order=longest"},
		{"search", "/jobs/JOB/attempts?q=m_0999"},
		{"attempt", "/attempts/attempt_202701010000_0001_m_000001_0"},
	} {
		b.Run(page[0], func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(get(page[1]))
			}
			b.ReportMetric(float64(size), "bytes/page")
		})
	}
}
