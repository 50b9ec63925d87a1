package streaming

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

func TestValuesComeInTheOrderOfMapsAndLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	inputs := make([]string, 3)
	byKey := map[string]string{}
	for m := range inputs {
		var input strings.Builder
		for i := range 3000 {
			// One value at first, which is counted, and then others.
			key := strings.Repeat("\xffk", random.IntN(2)*10) + fmt.Sprint(random.IntN(300))
			if i%500 == 0 {
				key = strings.Repeat("too long to count", 100)
			}
			line := fmt.Sprintf("%s\t%d\n", key, m+max(i-2500, 0))
			input.WriteString(line)
			byKey[key] += line
		}
		inputs[m] = input.String()
	}
	var want strings.Builder
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		want.WriteString(byKey[key])
	}
	for _, tr := range []*trial{{sortMemory: 64 << 10}, {sortMemory: 4 << 20, combiner: "cat", reducer: "cat"}} {
		tr.mapper, tr.reduces = "cat", 1
		tr.gives(t, want.String(), inputs...)
		for name, want := range map[string]int{child.MapOutputRecords: 9000, "Reduce input records": 9000, "Reduce input groups": len(byKey)} {
			if got := tr.task.Counters().Get(rpc.FrameworkGroup, name); got != int64(want) {
				t.Errorf("%s: got %d, want %d", name, got, want)
			}
		}
	}
}

func TestCombinerThatChangesKeysKeepsTheirReducerAndIsSortedAgain(t *testing.T) {
	tr := &trial{mapper: "cat", combiner: "tr abcd zyxw", reducer: "uniq -c", reduces: 2}
	parts, err := tr.run(t, "a\nb\nc\nd\n", "d\nc\n")
	if got := strings.Fields(strings.Join(parts, " | ")); err != nil || !slices.Equal(got, strings.Fields("2 x 1 z | 2 w 1 y")) {
		t.Errorf("got %q, %v", got, err)
	}
	if got := tr.task.Counters().Get(rpc.FrameworkGroup, strayRecords); got != 6 {
		t.Errorf("%d of 6 records were counted as another reducer's", got)
	}
}

func TestCombinerKeepsKeysOfSeveralFields(t *testing.T) {
	tr := &trial{mapper: "cat", combiner: "cat", reduces: 1, settings: map[string]string{
		conf.MapPipes.KeyFields.Name: "2", conf.Comparator.Name: string(fieldComparator), conf.ComparatorOptions.Name: "-k2,2nr",
	}}
	tr.gives(t, "b\t10\tx\na\t9\ty\na\t8\tz\n", "a\t8\tz\nb\t10\tx\n", "a\t9\ty\n")
	tr.gives(t, "a\t9\t\nshort\t\n", "short\na\t9\n")
}

func TestKeysThatRankAlikeKeepTheirOwnText(t *testing.T) {
	tr := &trial{mapper: "cat", reducer: "cat", reduces: 1, settings: map[string]string{
		conf.Comparator.Name: string(fieldComparator), conf.ComparatorOptions.Name: "-k1.1,1.1",
	}}
	tr.gives(t, "ax\t2\nay\t1\nay\t3\n", "ay\t1\nax\t2\nay\t3\n")
	if got := tr.task.Counters().Get(rpc.FrameworkGroup, "Reduce input groups"); got != 2 {
		t.Errorf("two keys made %d groups", got)
	}
}

func TestKeyOnlyTextAddsNoTab(t *testing.T) {
	tr := &trial{mapper: "cat", reducer: "cat", reduces: 1, settings: map[string]string{
		conf.ReducePipes.Input.Name: conf.KeyOnlyText, conf.ReducePipes.Output.Name: conf.KeyOnlyText,
	}}
	tr.gives(t, "a\nb\n", "b\t1\na\n")
}

func aggregating() *trial {
	return &trial{mapper: "cat", reduces: 1, settings: map[string]string{
		conf.Combiner.Class.Name: string(AggregateCombiner), conf.Reducer.Class.Name: string(AggregateReducer),
	}}
}

func TestAggregateFollowsJava(t *testing.T) {
	aggregating().gives(t, "big\t1.0E21\nsmall\t-1.0E-4\nlast\t\uffff\nn\t6\n",
		"longvaluesum:n\t+3\nlongvaluesum:n\t+3\nStringValueMax:last\t😀\nDoubleValueSum:big\t 1e21d\n",
		"StringValueMax:last\t\uffff\nDoubleValueSum:small\t-.0001\n")
	aggregating().fails(t, "LongValueSum:n\t1.5\n", `"1.5" is not a whole number`, "/data/in.txt")
	aggregating().fails(t, "LongValueSum:n\t9223372036854775807\nLongValueSum:n\t1\n", "overflows")
	aggregating().fails(t, "Average:n\t1\n", "Average:n", "LongValueSum")
}

func TestFieldSelectionMayLeaveOutKeyOrValue(t *testing.T) {
	for spec, want := range map[string]string{"1,0:": "b\tc\n", ":1-": "b\ta\n", "4:0": "\tc\n"} {
		(&trial{reduces: 1, settings: map[string]string{
			conf.Mapper.Class.Name: string(fieldSelection), conf.Reducer.Class.Name: string(fieldSelection),
			conf.MapSelection.Name: "2:1,0", conf.ReduceSelection.Name: spec,
		}}).gives(t, want, "a\tb\tc\t\t\n")
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	const lines = 50_000
	var input strings.Builder
	for i := range lines {
		fmt.Fprintf(&input, "LongValueSum:a-key-that-is-long-%d\t%d\n", i/2, i/(lines/2))
	}
	sorted := &trial{mapper: "cat", combiner: "cat", reducer: "cat", reduces: 1, sortMemory: 16 << 20, settings: map[string]string{
		conf.Comparator.Name: string(fieldComparator), conf.ComparatorOptions.Name: "-k1.33n",
	}}
	for _, tr := range []*trial{sorted, aggregating()} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := tr.run(t, input.String())
		runtime.ReadMemStats(&after)
		if allocations := after.Mallocs - before.Mallocs; err != nil || allocations > lines/5 {
			t.Errorf("%d allocations for %d lines; error %v", allocations, lines, err)
		}
	}
}
