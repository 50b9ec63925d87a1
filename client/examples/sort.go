package examples

import (
	"strings"

	"howdah/client/mapred"
)

// sortLines orders lines by what stands before their first tab.
// Lines with equal keys keep the order that they had in the input.
var sortLines = mapred.Job[string, string]{
	Name: "sort",
	Map: func(t *mapred.Task[string, string], line string) error {
		key, _, _ := strings.Cut(line, "\t")
		t.Emit(key, line[len(key):])
		return nil
	},
	TotalOrder: true,
}

// The value keeps its tab, so that a line which had none is not given one.
var joinKeyAndValue = map[string]string{"mapreduce.output.textoutputformat.separator": ""}
