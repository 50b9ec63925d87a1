// Package mapredtest runs jobs inside a test, so that breakpoints and coverage work.
//
// Tasks run one after another in the test's own goroutine, through howdah's real
// sort, merge and commit. Each gets one attempt. They share the test's variables
// and working directory, which on a cluster they do not.
package mapredtest

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"howdah/client/mapred"
	"howdah/client/mapred/format"
	"howdah/client/mapred/internal/host"
	"howdah/rpc"
	"howdah/store/codec"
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
		// The path has the test's name, in which a comma or a # would end it.
		run.SideFiles = append(run.SideFiles, "file://"+strings.ReplaceAll(url.PathEscape(path), "%2F", "/"))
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
	return Written(r, &mapred.Output[string]{Format: format.Lines})
}

// Written returns what the job wrote to an output. If that has a Folder, it takes
// in any of the same format whose Dir is within its own.
func Written[T any](r Result, output *mapred.Output[T]) (records []T) {
	r.t.Helper()
	root := filepath.Join(r.Dir, output.Dir)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && (output.Folder == nil || strings.HasPrefix(entry.Name(), "_")):
			return fs.SkipDir
		case !entry.IsDir() && isPart(entry.Name(), output.Format.Extension):
			records = append(records, Read(r.t, output.Format, path)...)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.t.Fatal(err)
	}
	return records
}

var partName = regexp.MustCompile(`^part-[^.]*(.*)`)

// isPart reports whether a task's file has an extension, and perhaps a codec's after it.
func isPart(name, extension string) bool {
	part := partName.FindStringSubmatch(name)
	compression, compressed := codec.ForPath(name)
	return part != nil && (part[1] == extension || compressed && part[1] == extension+compression.Extension)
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
