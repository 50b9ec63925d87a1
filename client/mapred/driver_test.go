package mapred_test

import (
	"context"
	"path/filepath"
	"regexp"
	"testing"

	"howdah/client/mapred"
	"howdah/client/mapred/csv"
	"howdah/client/mapred/format"
	"howdah/client/mapred/jsonl"
	"howdah/client/mapred/mapredtest"
)

func TestWhatAChainSkipsOnTheWayIsSavedInItsOutput(t *testing.T) {
	without := func(word string) mapred.Definition {
		return mapred.Job[string, none]{Name: "no-" + word, Map: func(t *mapred.Task[string, none], line string) error {
			if t.Emit(line, none{}); line == word {
				return format.ErrBadInput
			}
			return nil
		}}
	}
	out := filepath.Join(t.TempDir(), "out")
	must(t, mapredtest.Drive(t, mapred.Program{
		Jobs: []mapred.Definition{without("a"), without("b"), without("c")},
		Drive: func(ctx context.Context, d *mapred.Driver) error {
			return d.Chain(ctx, []string{"no-a", "no-b", "no-c"}, mapred.Run{Input: mapred.Texts("a\nb\nc\nd"), Output: out})
		},
	}, map[string]string{"howdah.map.skip.records": "1"}))

	type skipped struct{ Record string }
	wantEqual(t, mapredtest.Read(t, format.Lines, out), "d")
	for name, record := range map[string]string{"1-no-a": "a", "2-no-b": "b", "part-m-00000.jsonl": "c"} {
		wantEqual(t, mapredtest.Read(t, jsonl.Of[skipped](), filepath.Join(out, "_skipped", name)), skipped{record})
	}
}

func TestAResultKeepsItsOutputsApartWhateverTheTestIsCalled(t *testing.T) {
	table := &mapred.Output[row]{Format: csv.Of[row]()}
	others := &mapred.Output[row]{Format: csv.Of[row](), Dir: "others"}
	job := mapred.Job[string, int]{Name: "job", Outputs: []mapred.Destination{table, others}, Map: func(t *countTask, name string) error {
		for line, err := range mapred.Read(t, format.Lines, name) {
			if err != nil {
				return err
			}
			t.Emit(line, 1)
			table.Write(t, row{2, line})
			others.Write(t, row{3, line})
		}
		return nil
	}}
	t.Run("#1, 100%", func(t *testing.T) {
		result, err := mapredtest.Config{SideFiles: map[string]string{"side": "x"}}.Run(t, job, mapredtest.Records("side"))
		must(t, err)
		wantEqual(t, result.Lines(), "x\t1")
		wantEqual(t, mapredtest.Written(result, table), row{2, "x"})
		wantEqual(t, mapredtest.Written(result, others), row{3, "x"})
	})
}

func TestAParamThatWouldLoseFieldsIsRefused(t *testing.T) {
	type bounds struct{ low, high int }
	setting := mapred.NewParam("test.bounds", bounds{}).Set(bounds{1, 2})
	_, err := mapredtest.Config{Params: []mapred.Setting{setting}}.Run(t, mapred.Job[string, int]{Name: "job", Map: countWords})
	wantError(t, err, "test.bounds", "unexported")
}

func TestAPanicsStackEndsWithTheJobsOwnCode(t *testing.T) {
	job := mapred.Job[string, int]{Name: "job", Map: func(t *countTask, line string) error {
		t.Emit(line[1:], 1)
		return nil
	}}
	_, err := mapredtest.Config{}.Run(t, job, mapredtest.Records(""))
	if wantError(t, err, "out of range"); !regexp.MustCompile(`^.*\n.*\n\t.*/driver_test.go:\d+$`).MatchString(err.Error()) {
		t.Error(err)
	}
}
