package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func dirWith(t *testing.T, parts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i, part := range parts {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("part-%05d", i)), []byte(part), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCheckAcceptsOnlyTheRightOutput(t *testing.T) {
	inputs := map[string]string{
		"sort":      "b\t1\na\t2\nb\t0\nb\t0\n",
		"wordcount": "to be  or\tnot to be\n",
		"sumby":     "x,url,3\ny,url,-1\nx,url,4\n",
	}
	for _, test := range []struct {
		workload, name string
		parts          []string
		right          bool
	}{
		{"sort", "equal keys in any order", []string{"a\t2\nb\t1\n", "b\t0\nb\t0\n"}, true},
		{"sort", "parts out of order", []string{"b\t0\nb\t0\nb\t1\n", "a\t2\n"}, false},
		{"sort", "a duplicate dropped", []string{"a\t2\nb\t0\nb\t1\n"}, false},
		{"sort", "the wrong line doubled", []string{"a\t2\nb\t0\nb\t1\nb\t1\n"}, false},
		{"wordcount", "keys in any order", []string{"to\t2\nbe\t2\n", "not\t1\nor\t1\n"}, true},
		{"wordcount", "counts exchanged", []string{"to\t1\nbe\t2\n", "not\t2\nor\t1\n"}, false},
		{"wordcount", "no output", nil, false},
		{"sumby", "right", []string{"x\t7\ny\t-1\n"}, true},
		{"sumby", "a key in two parts", []string{"x\t3\ny\t-1\n", "x\t4\n"}, false},
	} {
		t.Run(test.workload+": "+test.name, func(t *testing.T) {
			picked, err := chooseWorkloads(test.workload)
			if err != nil {
				t.Fatal(err)
			}
			want, err := picked[0].expected(dirWith(t, inputs[test.workload]), 1)
			if err != nil {
				t.Fatal(err)
			}
			if err := picked[0].check(dirWith(t, test.parts...), want); (err == nil) != test.right {
				t.Errorf("check returned %v", err)
			}
		})
	}
}

func TestDataOfAnotherSizeIsRefused(t *testing.T) {
	dataDir, input := t.TempDir(), generated("sort", sortRecords)
	for range 2 {
		if _, err := input(dataDir, 1); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := input(dataDir, 2); err == nil || !strings.Contains(err.Error(), "holds 1 MB and not 2") {
		t.Errorf("got %v", err)
	}
}

func TestSummaryGivesMedianRangeAndRatio(t *testing.T) {
	const s = time.Second
	got := result{[]time.Duration{9 * s, 2 * s, 3 * s}, 5e6}.summary([]time.Duration{2 * s, s})
	if want := "3 (2-9) 2.00x 5 MB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetIsTheSumOfTheOtherSides(t *testing.T) {
	c := comparison{sides: []side{{name: "many"}, {name: "one", factor: 2}, {name: "cat", factor: 1}}}
	for took, want := range map[time.Duration]string{7 * time.Second: "met: 7 of the 7", 8 * time.Second: "MISSED: 8 of the 7"} {
		if got := c.judge([]result{result{}.with(took, 0), result{}.with(3*time.Second, 0), result{}.with(time.Second, 0)}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTooMuchMemoryMissesATarget(t *testing.T) {
	c := comparison{sides: []side{{name: "large"}, {name: "small", factor: 12}}, mostMemory: 1e9}
	got := c.judge([]result{result{}.with(time.Second, 9e8), result{}.with(time.Second, 11e8).with(time.Second, 1e8)})
	if want := "MISSED: 1100 MB of the 1000"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
