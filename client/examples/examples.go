// Package examples holds the jobs of `howdah jar examples`. They use nothing but
// the public job API.
package examples

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"howdah/client/mapred"
)

// An example is a command.
type example struct {
	name, args string
	jobs       []mapred.Definition
	drive      func(ctx context.Context, d *mapred.Driver, args []string) error
}

var all = []example{
	onFiles(wordCount, nil),
	onFiles(sortLines, joinKeyAndValue),
	onFiles(sumBy, nil),
	{"sleep", "[-m MAPS] [-r REDUCES] [-mt MAP_MS] [-rt REDUCE_MS]", []mapred.Definition{sleep}, runSleep},
	{"grep", "INPUT OUTPUT REGEXP", []mapred.Definition{grepCount, grepOrder}, runGrep},
	{"teragen", "ROWS OUTPUT", []mapred.Definition{teraGen}, runTeraGen},
	onFiles(teraSort, nil),
	onFiles(teraValidate, oneReducer),
	{"join", "USERS.csv ORDERS.jsonl OUTPUT", []mapred.Definition{join}, onFiles(join, nil).drive},
	onFiles(secondarySort, nil),
	{"pagerank", "INPUT... OUTPUT", []mapred.Definition{rankStart, rankRound, rankEnd}, runPageRank},
	{"toppages", "USERS.csv LOG... OUTPUT", []mapred.Definition{sessionise, countPages, rankPages}, runTopPages},
	{"pi", "MAPS SAMPLES", []mapred.Definition{pi}, runPi},
}

// errUsage has an example's own arguments shown.
var errUsage = errors.New("wrong arguments")

// Program runs the example that its first argument names.
var Program = mapred.Program{Jobs: jobs(), Drive: drive}

func jobs() (jobs []mapred.Definition) {
	for _, e := range all {
		jobs = append(jobs, e.jobs...)
	}
	return jobs
}

// Usage has a line for each example, with its arguments.
func Usage() string {
	var lines []string
	for _, e := range all {
		lines = append(lines, fmt.Sprintf("   %s %s", e.name, e.args))
	}
	return strings.Join(lines, "\n")
}

func drive(ctx context.Context, d *mapred.Driver) error {
	i := slices.IndexFunc(all, func(e example) bool { return len(d.Args) > 0 && e.name == d.Args[0] })
	if i < 0 {
		var names []string
		for _, e := range all {
			names = append(names, e.name)
		}
		return d.Usage(strings.Join(names, "|") + " ARGS")
	}
	err := all[i].drive(ctx, d, d.Args[1:])
	if errors.Is(err, errUsage) {
		return d.Usage(all[i].name + " " + all[i].args)
	}
	return err
}

// onFiles is the example that runs one job on the usual arguments.
func onFiles(job mapred.Definition, conf map[string]string) example {
	return example{job.String(), "INPUT... OUTPUT", []mapred.Definition{job}, func(ctx context.Context, d *mapred.Driver, args []string) error {
		run, err := mapred.ParseFiles(args)
		if run.Conf = conf; err == nil {
			_, err = d.Run(ctx, job.String(), run)
		}
		return err
	}}
}
