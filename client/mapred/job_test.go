package mapred_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"howdah/client/mapred"
	"howdah/client/mapred/format"
	"howdah/client/mapred/mapredtest"
)

type countTask = mapred.Task[string, int]

func countWords(t *countTask, line string) error {
	for word := range mapred.Words(line) {
		t.Emit(word, 1)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %.2000s\nwant %.2000s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func fileOf(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// runOn runs a job on files, with settings whose names and values alternate.
func runOn(t *testing.T, job mapred.Definition, inputs []string, settings ...string) (out string, counters mapred.Counters, err error) {
	t.Helper()
	out = filepath.Join(t.TempDir(), "out")
	conf := map[string]string{}
	for pair := range slices.Chunk(settings, 2) {
		conf[pair[0]] = pair[1]
	}
	err = mapredtest.Drive(t, mapred.Program{Jobs: []mapred.Definition{job}, Drive: func(ctx context.Context, d *mapred.Driver) (err error) {
		counters, err = d.Run(ctx, job.String(), mapred.Run{Input: mapred.Files(inputs...), Output: out})
		return err
	}}, conf)
	return out, counters, err
}

const (
	reducesKey   = "mapreduce.job.reduces"
	splitSizeKey = "mapreduce.input.fileinputformat.split.maxsize"
	sortSizeKey  = "mapreduce.task.io.sort.mb"
)

type event struct {
	User string
	At   int `mapred:"desc"`
}

// The reducer keeps all that it is given, and looks at it only at the end.
func TestSecondarySortAcrossSpillsAndReducers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var input strings.Builder
	times := map[string][]int{}
	for _, at := range random.Perm(3000) {
		user := strings.Repeat("u", random.IntN(30))
		times[user] = append(times[user], at-1000)
		fmt.Fprintf(&input, "%s,%d\n", user, at-1000)
	}
	var want []string
	for user, all := range times {
		slices.Sort(all)
		slices.Reverse(all)
		want = append(want, fmt.Sprint(user, "\t", all))
	}
	slices.Sort(want)

	job := mapred.Job[event, []string]{
		Name: "history", GroupBy: []string{"User"},
		Map: func(t *mapred.Task[event, []string], line string) error {
			user, at, _ := strings.Cut(line, ",")
			n, err := strconv.Atoi(at)
			t.Emit(event{user, n}, []string{at})
			return err
		},
		Reduce: mapred.ReduceAll(func(t *mapred.Task[string, string], groups iter.Seq2[event, *mapred.Values[event, []string]]) error {
			var users []string
			var kept [][]string
			for first, values := range groups {
				var all []string
				for key, value := range values.Keyed() {
					if all = append(all, value...); key.User != first.User || strconv.Itoa(key.At) != value[0] {
						return fmt.Errorf("%v came with %v", value, key)
					}
				}
				users, kept = append(users, first.User), append(kept, all)
			}
			for i, user := range users {
				t.Emit(user, fmt.Sprint(kept[i]))
			}
			return nil
		}),
	}
	ranged, chosen := job, job
	ranged.TotalOrder = true
	chosen.Partition = func(key event, reduces int) int { return key.At + len(key.User)*reduces/30 }
	for name, job := range map[string]mapred.Definition{"hash": job, "range": ranged, "own": chosen} {
		out, _, err := runOn(t, job, []string{fileOf(t, "in", input.String())}, reducesKey, "3", splitSizeKey, "20000", sortSizeKey, "0.02")
		must(t, err)
		got := mapredtest.Read(t, format.Lines, out)
		if last := mapredtest.Read(t, format.Lines, out+"/part-00002"); len(last) == 0 || len(last) == len(got) {
			t.Errorf("%s: the last reducer has %d of %d groups", name, len(last), len(got))
		}
		if name == "hash" {
			slices.Sort(got)
		}
		wantEqual(t, got, want...)
	}
}

func TestCombineTakesTupleKeysAndStructValues(t *testing.T) {
	type span struct{ First, Last string }
	var lines []string
	for i := range 500 {
		lines = append(lines, strconv.Itoa(i))
	}
	keyOf := func(line string) event { return event{"a name too long for a slot", len(line)} }
	in := []mapredtest.Input{mapredtest.Records(lines[:50]...), mapredtest.Records(lines[50:]...)}
	spans := mapredtest.Run(t, mapred.Job[event, span]{
		Name: "spans",
		Map: func(t *mapred.Task[event, span], line string) error {
			t.Emit(keyOf(line), span{line, line})
			return nil
		},
		Combine: func(a, b span) span { return span{a.First, b.Last} },
	}, in...)
	const name = "a name too long for a slot\t"
	wantEqual(t, spans.Lines(), name+"3\t100\t499", name+"2\t10\t99", name+"1\t0\t9")
	counts := mapredtest.Run(t, mapred.Job[event, int32]{
		Name:    "counts",
		Map:     func(t *mapred.Task[event, int32], line string) error { t.Emit(keyOf(line), -1); return nil },
		Combine: mapred.Sum[int32],
	}, in...)
	wantEqual(t, counts.Lines(), name+"3\t-400", name+"2\t-90", name+"1\t-10")
}

func TestAReducerGetsOneValueForEachKeyHoweverManyMapsCombined(t *testing.T) {
	type task = mapred.Task[event, int]
	result := mapredtest.Run(t, mapred.Job[event, int]{
		Name: "job", Combine: mapred.Sum[int], GroupBy: []string{"User"},
		Map: func(t *task, line string) error { t.Emit(event{line[:1], len(line)}, 1); return nil },
		Reduce: mapred.ReduceFunc(func(t *task, _ event, counts *mapred.Values[event, int]) error {
			for key, count := range counts.Keyed() {
				t.Emit(key, count)
			}
			return nil
		}),
	}, mapredtest.Records("a", "aa", "b", "a"), mapredtest.Records("a", "aa", "b"))
	wantEqual(t, result.Lines(), "a\t2\t2", "a\t1\t3", "b\t1\t2")
}

func TestMapAllSetsUpOnceAndEmitsAtTheEnd(t *testing.T) {
	var ended context.Context
	job := mapred.Job[int, mapred.None]{Name: "count", MapOnly: true, Mappers: []mapred.Mapper[int, mapred.None]{
		mapred.MapAll(format.Lines, func(t *mapred.Task[int, mapred.None], lines iter.Seq[string]) error {
			var stopWords []string
			for word, err := range mapred.Read(t, format.Lines, "stop") {
				if stopWords = append(stopWords, word); err != nil {
					return err
				}
			}
			t.Emit(len(slices.DeleteFunc(slices.Collect(lines), func(line string) bool { return slices.Contains(stopWords, line) })), mapred.None{})
			ended = t.Context()
			return ended.Err()
		}),
	}}
	result, err := mapredtest.Config{SideFiles: map[string]string{"stop": "a\nthe\n"}}.Run(t, job, mapredtest.Records("a", "b", "c"), mapredtest.Records[string]())
	must(t, err)
	wantEqual(t, result.Lines(), "2", "0")
	if ended.Err() == nil {
		t.Error("the context outlived its attempt")
	}
}

func TestFailuresSayWhere(t *testing.T) {
	in := fileOf(t, "in", "fine\nbad\n")
	fails := func(_ *countTask, line string) error {
		if line == "bad" {
			panic("frightened")
		}
		return nil
	}
	all := mapred.MapAll(format.Lines, func(t *countTask, lines iter.Seq[string]) error {
		for line := range lines {
			_ = fails(t, line)
		}
		return nil
	})
	reduce := mapred.ReduceFunc(func(t *countTask, key string, _ *mapred.Values[string, int]) error { return fails(t, key) })
	for _, c := range []struct {
		job  mapred.Job[string, int]
		want []string
	}{
		{mapred.Job[string, int]{Map: fails}, []string{in, "5: panic: frightened", "job_test.go"}},
		{mapred.Job[string, int]{Mappers: []mapred.Mapper[string, int]{all}}, []string{in, "5: panic: frightened", "job_test.go"}},
		{mapred.Job[string, int]{Map: countWords, Reduce: reduce}, []string{`key "bad": panic: frightened`, "job_test.go"}},
		{mapred.Job[string, int]{Map: countWords, Partition: func(string, int) int { return 1 }}, []string{`Partition gave 1 for the key "fine"`}},
		{mapred.Job[string, int]{Map: countWords, MapOnly: true, Reduce: reduce}, []string{"is MapOnly"}},
		{mapred.Job[string, int]{Mappers: []mapred.Mapper[string, int]{all, all}}, []string{"takes 2 inputs"}},
	} {
		c.job.Name = "job"
		out, _, err := runOn(t, c.job, []string{in})
		wantError(t, err, c.want...)
		if _, err := os.Stat(out); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%v: the output is left", c.want)
		}
	}
	type unfit struct{ Call func() }
	_, _, err := runOn(t, mapred.Job[string, unfit]{Name: "job", Map: func(*mapred.Task[string, unfit], string) error { return nil }}, []string{in})
	wantError(t, err, "the job job: the field Call of mapred_test.unfit")
}

func TestSampleDividesSortedInputEvenly(t *testing.T) {
	const lines, reduces = 20_000, 4
	var input strings.Builder
	for i := range lines {
		fmt.Fprintln(&input, 1e6+i)
	}
	out, _, err := runOn(t, mapred.Job[string, int]{Name: "sort", Map: countWords, TotalOrder: true}, []string{fileOf(t, "in", input.String())}, reducesKey, "4")
	must(t, err)
	for i := range reduces {
		if share := len(mapredtest.Read(t, format.Lines, fmt.Sprintf("%s/part-%05d", out, i))); share > lines/reduces*11/10 {
			t.Errorf("reducer %d has %d lines", i, share)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	const lines = 50_000
	var input strings.Builder
	for i := range lines {
		fmt.Fprint(&input, "a-key-that-is-too-long-for-a-slot word", i/2, "\n")
	}
	in := fileOf(t, "in", input.String())
	type tagged struct {
		Line string
		Size float64
	}
	for _, job := range []mapred.Definition{
		mapred.Job[string, int]{Name: "numbers combined", Map: countWords, Combine: mapred.Sum[int]},
		mapred.Job[int, string]{
			Name:    "strings combined",
			Map:     func(t *mapred.Task[int, string], line string) error { t.Emit(len(line), line); return nil },
			Combine: func(a, b string) string { return max(a, b) },
		},
		mapred.Job[event, tagged]{
			Name: "structs grouped", GroupBy: []string{"User"},
			Map: func(t *mapred.Task[event, tagged], line string) error {
				t.Emit(event{line, len(line)}, tagged{line, 1})
				return nil
			},
			Reduce: mapred.ReduceFunc(func(t *mapred.Task[event, float64], key event, values *mapred.Values[event, tagged]) error {
				sum := 0.0
				for _, value := range values.Keyed() {
					sum += value.Size
				}
				t.Emit(key, sum)
				return nil
			}),
		},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := runOn(t, job, []string{in})
		runtime.ReadMemStats(&after)
		if must(t, err); after.Mallocs-before.Mallocs > lines/20 {
			t.Errorf("%s: %d allocations for %d lines", job, after.Mallocs-before.Mallocs, lines)
		}
	}
}
