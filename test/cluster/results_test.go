package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parts returns the content of each part file of a committed output.
func (s *shell) parts(out string) (contents []string) {
	s.t.Helper()
	names := s.list(out)
	if len(names) == 0 || names[0] != "_SUCCESS" {
		s.t.Fatalf("%s holds %q", out, names)
	}
	for i, name := range names[1:] {
		if name != fmt.Sprintf("part-%05d", i) {
			s.t.Fatalf("%s holds %q", out, names)
		}
		contents = append(contents, s.read(out+"/"+name))
	}
	return contents
}

// An example is a built-in job, with a second way to compute its output.
type example struct {
	name    string
	line    func(*rand.Rand) string
	compute func(lines []string) []string // in the order of their keys
}

func randomWord(random *rand.Rand) string {
	stems := []string{"", "a", "é", "\x00", "\xff\x80", "http://example.com/a/shared/prefix/", strings.Repeat("long", 600)}
	return stems[random.IntN(len(stems))] + strconv.Itoa(random.IntN(1+random.IntN(200)))
}

func keyOf(line string) string {
	key, _, _ := strings.Cut(line, "\t")
	return key
}

func byKey(a, b string) int { return strings.Compare(keyOf(a), keyOf(b)) }

func totals(sums map[string]int) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(sums)) {
		lines = append(lines, fmt.Sprintf("%s\t%d", key, sums[key]))
	}
	return lines
}

var examples = []example{{
	name: "wordcount",
	line: func(random *rand.Rand) (line string) {
		for range random.IntN(6) {
			line += randomWord(random) + []string{" ", "\t", "  ", ""}[random.IntN(4)]
		}
		return line
	},
	compute: func(lines []string) []string {
		counts := map[string]int{}
		for word := range strings.FieldsSeq(strings.Join(lines, " ")) {
			counts[word]++
		}
		return totals(counts)
	},
}, {
	name: "sort",
	line: func(random *rand.Rand) string {
		return []string{"", "\t", randomWord(random), randomWord(random) + "\t" + randomWord(random) + "\tmore"}[min(random.IntN(12), 3)]
	},
	compute: func(lines []string) []string { return slices.SortedStableFunc(slices.Values(lines), byKey) },
}, {
	name: "sumby",
	line: func(random *rand.Rand) string {
		return fmt.Sprintf("%s,%s%d", randomWord(random), strings.Repeat("x,", random.IntN(3)), random.IntN(2e12)-1e12)
	},
	compute: func(lines []string) []string {
		sums := map[string]int{}
		for _, line := range lines {
			fields := strings.Split(line, ",")
			amount, _ := strconv.Atoi(fields[len(fields)-1]) // made by line
			sums[fields[0]] += amount
		}
		return totals(sums)
	},
}}

// checkExample runs one example on random input, under random settings.
func (s *shell) checkExample(seed uint64) {
	s.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	job := examples[seed%uint64(len(examples))]
	in, out := fmt.Sprint("in-", seed), fmt.Sprint("out-", seed)
	var lines []string
	size := 0
	for file := range 1 + random.IntN(3) {
		var content strings.Builder
		content.WriteString([]string{"", "\ufeff"}[random.IntN(2)])
		ending := []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		for range random.IntN(3) * random.IntN(300) {
			lines = append(lines, job.line(random))
			content.WriteString(lines[len(lines)-1] + ending)
		}
		s.write(fmt.Sprintf("%s/%d", in, file), content.String())
		size += content.Len()
	}

	reduces := 1 + random.IntN(5)
	args := []string{
		"jar", "examples", job.name,
		fmt.Sprint("-Dmapreduce.input.fileinputformat.split.maxsize=", 1+size/(1+random.IntN(12))),
		fmt.Sprint("-Dmapreduce.task.io.sort.mb=", []float64{0.002, 0.01, 0.05, 4}[random.IntN(4)]),
		fmt.Sprint("-Dmapreduce.task.io.sort.factor=", 2+random.IntN(6)),
		fmt.Sprint("-Dmapreduce.job.reduces=", reduces),
		in, out,
	}
	s.howdah(args...).succeeds()

	parts := s.parts(out)
	var got []string
	for _, part := range parts {
		before := len(got)
		for line := range strings.Lines(part) {
			got = append(got, strings.TrimSuffix(line, "\n"))
		}
		if !slices.IsSortedFunc(got[before:], byKey) {
			s.t.Errorf("seed %d, %q: a part is out of order", seed, args)
		}
	}
	if job.name != "sort" { // the only one in total order
		slices.SortFunc(got, byKey)
	}
	if want := job.compute(lines); len(parts) != reduces || !slices.Equal(got, want) {
		s.t.Errorf("seed %d, %q: %d lines in %d parts are not the %d right ones", seed, args, len(got), len(parts), len(want))
	}
}

func TestOutputIsRightUnderRandomSettings(t *testing.T) {
	const seeds = 24
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		s := newShell(t)
		for seed := range uint64(seeds) {
			s.checkExample(seed)
		}
	})
	t.Run("over the network", func(t *testing.T) {
		c := newCluster(t, 1, 3)
		c.startAll()
		for seed := range uint64(seeds) {
			c.checkExample(seeds + seed)
		}
	})
}

func TestRecordLargerThanTheSortBuffer(t *testing.T) {
	s := newShell(t)
	huge := strings.Repeat("x", 5<<20)
	s.write("in", "c\t1\nb\t"+huge+"\n"+huge+"\t2\na\t3\n")
	s.howdah("jar", "examples", "sort", "-D", "io.sort.mb=1", "-D", "mapred.max.split.size=3000000", "in", "out").succeeds()
	if strings.Join(s.parts("out"), "") != "a\t3\nb\t"+huge+"\nc\t1\n"+huge+"\t2\n" {
		t.Error("the output is wrong")
	}
}

func TestKeyWithMoreValuesThanMemory(t *testing.T) {
	s := newShell(t)
	s.write("in", "200000\n")
	s.howdah("jar", installed("probes"), "-D", "io.sort.mb=8", "hotkey", "in", "out").succeeds()
	wantEqual(t, "output", s.parts("out"), "hot\t204800000\nunread\t0\n")
}

func TestSumByReadsWhatSpreadsheetsSave(t *testing.T) {
	s := newShell(t)
	s.write("in", "\ufeffa,1\r\n\r\n\"b, c\",x,\"2\"\r\n\"a\", 3 \r\n")
	s.howdah("jar", "examples", "sumby", "in", "out").succeeds()
	wantEqual(t, "output", s.parts("out"), "a\t4\nb, c\t2\n")

	for content, want := range map[string]string{
		"a,1\nb,1.5\n":                 `bad, byte 4: the last field, "1.5", is not a whole number`,
		"a;1\n":                        "has no comma",
		"a,9223372036854775807\na,1\n": "overflows",
		"\xff\xfea\x00":                "UTF-16",
	} {
		s.write("bad", content)
		s.howdah("jar", "examples", "sumby", "bad", "none").fails(want)
		s.wantAbsent("none")
	}
}

func TestEmptyInputGivesAnEmptyOutput(t *testing.T) {
	s := newShell(t)
	s.write("in/_SUCCESS", "")
	s.howdah("jar", "examples", "sort", "-D", "mapreduce.job.reduces=2", "in", "out").succeeds()
	wantEqual(t, "output", s.parts("out"), "", "")
}
