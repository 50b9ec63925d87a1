package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
)

// A workload is a job, its input, and a plain way to compute its output.
type workload struct {
	name    string
	job     string   // what the contenders are asked to run
	options []string // for howdah alone
	input   input
	// repack, if set, writes the input in the form that the contenders get.
	repack func(from, to string) error
	// expected is of the output for so many copies of an input.
	expected func(in string, copies int) (fingerprint, error)
	ordered  bool // the output is in total order by key
	// partsOrdered says that each part file is in order by itself.
	partsOrdered bool
}

var (
	sortLines = sorting("sort", generated("sort", sortRecords))
	wordCount = counting("wordcount", generated("text", zipfText))
	sumBy     = summing("sumby", generated("visits", visits))

	mainWorkloads = []workload{sortLines, wordCount, sumBy, counting("tiny", hundredLines)}
)

func sorting(name string, in input) workload {
	return workload{name: name, job: "sort", input: in, expected: sameLines, ordered: true}
}

func counting(name string, in input) workload {
	return workload{name: name, job: "wordcount", input: in, expected: wordCounts}
}

func summing(name string, in input) workload {
	return workload{name: name, job: "sumby", input: in, expected: sumsByFirstField}
}

func chooseWorkloads(list string) ([]workload, error) {
	switch list {
	case "":
		return mainWorkloads, nil
	case "untuned":
		return untunedWorkloads, nil
	}
	return pick(list, slices.Concat(mainWorkloads, untunedWorkloads), workloadName)
}

func workloadName(w workload) string { return w.name }

// A fingerprint identifies a multiset of lines, whatever their order.
type fingerprint struct {
	lines  int
	hashes uint64
}

var lineSeed = maphash.MakeSeed()

func (f *fingerprint) add(line []byte) {
	f.lines++
	f.hashes += maphash.Bytes(lineSeed, line)
}

func sameLines(in string, copies int) (all fingerprint, err error) {
	err = eachLine(in, func(line []byte) error {
		all.add(line)
		return nil
	})
	return fingerprint{all.lines * copies, all.hashes * uint64(copies)}, err
}

func wordCounts(in string, copies int) (fingerprint, error) {
	counts := totals{}
	err := eachLine(in, func(line []byte) error {
		for word := range bytes.FieldsSeq(line) {
			counts.add(word, int64(copies))
		}
		return nil
	})
	return counts.fingerprint(), err
}

func sumsByFirstField(in string, copies int) (fingerprint, error) {
	sums := totals{}
	err := eachLine(in, func(line []byte) error {
		first, _, _ := bytes.Cut(line, []byte(","))
		last, err := strconv.ParseInt(string(line[bytes.LastIndexByte(line, ',')+1:]), 10, 64)
		sums.add(first, last*int64(copies))
		return err
	})
	return sums.fingerprint(), err
}

// totals holds pointers so that adding to a known key allocates nothing.
type totals map[string]*int64

func (t totals) add(key []byte, n int64) {
	total := t[string(key)]
	if total == nil {
		total = new(int64)
		t[string(key)] = total
	}
	*total += n
}

func (t totals) fingerprint() (all fingerprint) {
	for key, total := range t {
		all.add(fmt.Appendf(nil, "%s\t%d", key, *total))
	}
	return all
}

// check compares the part files in out with what they should hold.
func (w workload) check(out string, want fingerprint) error {
	var got fingerprint
	var previous []byte
	visit := func(line []byte) error {
		got.add(line)
		key, _, _ := bytes.Cut(line, []byte("\t"))
		if (w.ordered || w.partsOrdered) && bytes.Compare(key, previous) < 0 {
			return fmt.Errorf("wrong output: key %q comes after %q", key, previous)
		}
		previous = append(previous[:0], key...)
		return nil
	}
	parts, err := filesIn(out, "part")
	for i := 0; i < len(parts) && err == nil; i++ {
		if err = eachLineOfFile(parts[i], visit); w.partsOrdered {
			previous = nil
		}
	}
	switch {
	case err != nil:
		return err
	case got.lines != want.lines:
		return fmt.Errorf("wrong output: %d lines, want %d", got.lines, want.lines)
	case got != want:
		return errors.New("wrong output: the right number of lines, but not the right ones")
	}
	return nil
}
