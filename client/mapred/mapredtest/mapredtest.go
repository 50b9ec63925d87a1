// Package mapredtest runs jobs inside a test, so that breakpoints and coverage work.
//
// Tasks run one after another in the test's own goroutine, through howdah's real
// sort, merge and commit. Each gets one attempt. They share the test's variables
// and working directory, which on a cluster they do not.
package mapredtest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"howdah/client/mapred"
	"howdah/client/mapred/format"
	"howdah/client/mapred/internal/host"
	"howdah/rpc"
)

// An Input is the records that one map reads.
type Input struct{ records any }

// Records makes an Input of a mapper's type: strings, for Job.Map.
func Records[T any](records ...T) Input { return Input{records} }

// Run runs a job, and fails the test if that fails. A job with one mapper has a map
// for each input. A job with several takes one input for each.
func Run(t testing.TB, job mapred.Definition, inputs ...Input) Result {
	t.Helper()
	result, err := Config{}.Run(t, job, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A Config is what a user or a driver would give a job.
type Config struct {
	Params []mapred.Setting
	// Conf is as with -D.
	Conf map[string]string
	// Reduces is 1 by default, so that the output is in the order of its keys.
	Reduces int
	// SideFiles has the content of each side file, by name.
	SideFiles map[string]string
}

// Run is the package's Run with settings, and returns the job's failure.
func (c Config) Run(t testing.TB, job mapred.Definition, inputs ...Input) (Result, error) {
	t.Helper()
	dir := t.TempDir()
	result := Result{Dir: filepath.Join(dir, "out"), t: t}
	run := mapred.Run{Input: mapred.Numbers(len(inputs)), Output: result.Dir, Reduces: c.Reduces}
	for name, content := range c.SideFiles {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		run.SideFiles = append(run.SideFiles, path)
	}
	records := make([]any, len(inputs))
	for i, input := range inputs {
		records[i] = input.records
	}
	program := mapred.Program{Jobs: []mapred.Definition{job}, Drive: func(ctx context.Context, d *mapred.Driver) (err error) {
		result.Counters, err = d.Run(host.WithRecords(ctx, records), job.String(), run, c.Params...)
		return err
	}}
	err := host.Drive(t.Context(), program, &inProcess{dir: dir}, rpc.Invocation{Conf: c.Conf})
	return result, err
}

// Drive runs a whole program on files, as `howdah jar PROGRAM -D conf... args...` does.
func Drive(t testing.TB, program mapred.Program, conf map[string]string, args ...string) error {
	t.Helper()
	return host.Drive(t.Context(), program, &inProcess{dir: t.TempDir()}, rpc.Invocation{Command: t.Name(), Args: args, Conf: conf})
}

// A Result is what a job left.
type Result struct {
	// Dir is the output directory, which is removed with the test.
	Dir      string
	Counters mapred.Counters

	t testing.TB
}

// Lines returns what the job emitted, in the order of its part files.
func (r Result) Lines() []string {
	r.t.Helper()
	parts, _ := filepath.Glob(filepath.Join(r.Dir, "part-*")) // the pattern is good
	var lines []string
	for _, part := range parts {
		lines = append(lines, Read(r.t, format.Lines, part)...)
	}
	return lines
}

// Written returns what the job wrote to an output, and to any whose Dir is within its own.
func Written[T any](r Result, output *mapred.Output[T]) []T {
	r.t.Helper()
	dir := filepath.Join(r.Dir, output.Dir)
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return nil
	}
	return Read(r.t, output.Format, dir)
}

// Read is mapred.Read for a test.
func Read[T any](t testing.TB, from format.Format[T], path string) (records []T) {
	t.Helper()
	err := Drive(t, mapred.Program{Drive: func(_ context.Context, d *mapred.Driver) error {
		for record, err := range mapred.Read(d, from, path) {
			if err != nil {
				return err
			}
			records = append(records, record)
		}
		return nil
	}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return records
}
