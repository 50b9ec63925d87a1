package examples

import (
	"context"
	"fmt"
	"regexp"

	"howdah/client/mapred"
	"howdah/client/mapred/records"
)

// grep is two jobs in a chain: one counts the matches, and the next orders them.

var grepPattern = mapred.NewParam[*regexp.Regexp]("grep.pattern", nil)

// A match orders by its count, the highest first.
type match struct {
	Count int `mapred:"desc"`
	Text  string
}

var matches = &mapred.Output[match]{Format: records.Of[match]()}

var grepCount = mapred.Job[string, int]{
	Name: "grep-count",
	Map: func(t *mapred.Task[string, int], line string) error {
		for _, text := range grepPattern.Get(t).FindAllString(line, -1) {
			t.Emit(text, 1)
		}
		return nil
	},
	Combine: mapred.Sum[int],
	Reduce: mapred.ReduceFunc(func(t *mapred.Task[string, int], text string, counts *mapred.Values[string, int]) error {
		for total := range counts.All() { // the one that Combine made
			matches.Write(t, match{total, text})
		}
		return nil
	}),
	Outputs: []mapred.Destination{matches},
}

var grepOrder = mapred.Job[match, mapred.None]{
	Name: "grep-order",
	Mappers: []mapred.Mapper[match, mapred.None]{
		mapred.MapFunc(matches.Format, func(t *mapred.Task[match, mapred.None], m match) error {
			t.Emit(m, mapred.None{})
			return nil
		}),
	},
	TotalOrder: true,
}

func runGrep(ctx context.Context, d *mapred.Driver, args []string) error {
	if len(args) != 3 {
		return errUsage
	}
	pattern, err := regexp.Compile(args[2])
	if err != nil {
		return fmt.Errorf("the last argument is no regular expression: %w", err)
	}
	run := mapred.Run{Input: mapred.Files(args[0]), Output: args[1]}
	return d.Chain(ctx, []string{grepCount.Name, grepOrder.Name}, run, grepPattern.Set(pattern))
}
