// Package host joins a driver to what runs its jobs: `howdah jar`, or a test.
package host

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"howdah/client/mapred/format"
	"howdah/conf"
	"howdah/rpc"
	stored "howdah/store/format"
	"howdah/tasktracker/child"
)

// A Host runs jobs.
type Host interface {
	Slots(ctx context.Context) (rpc.Slots, error)
	// Run waits for the job, and kills it if ctx ends.
	Run(ctx context.Context, plan rpc.Plan, find child.FindJob) (rpc.Counters, error)
	// Scratch makes a directory for the data between jobs, which the host removes.
	Scratch(ctx context.Context) (string, error)
}

// A DriveFunc calls the Drive of a P, which is mapred.Program. It passes through
// this package so that mapredtest can reach it, and it is no part of the API.
type DriveFunc[P any] = func(program P, ctx context.Context, on Host, invocation rpc.Invocation) error

var drive any

// Register is called by package mapred.
func Register[P any](f DriveFunc[P]) { drive = f }

// Drive runs a program's driver on a host.
func Drive[P any](ctx context.Context, program P, on Host, invocation rpc.Invocation) error {
	return drive.(DriveFunc[P])(program, ctx, on, invocation)
}

// Jar is the `howdah jar` that started this process.
type Jar struct{ Parent rpc.Caller }

// Slots asks how large the cluster is.
func (j Jar) Slots(ctx context.Context) (rpc.Slots, error) {
	return rpc.GetSlots.Call(ctx, j.Parent, rpc.Empty{})
}

// Run returns only when the job has ended, so that a killed one's path is free.
func (j Jar) Run(ctx context.Context, plan rpc.Plan, _ child.FindJob) (rpc.Counters, error) {
	var err error
	if plan.Splits, err = stored.Stow(plan.Splits); err != nil {
		return nil, err
	}
	lasting := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		_, _ = rpc.StopJob.Call(lasting, j.Parent, plan.Token) // if howdah is gone, RunJob fails too
	})()
	return rpc.RunJob.Call(lasting, j.Parent, plan)
}

// Scratch has howdah make the directory.
func (j Jar) Scratch(ctx context.Context) (string, error) {
	return rpc.GetScratch.Call(ctx, j.Parent, rpc.Empty{})
}

// LinkSideFiles gives code that runs outside any tracker a job's local side files.
func LinkSideFiles(c *conf.Config, dir string) error {
	for _, entry := range conf.CacheFiles.Get(c) {
		file, err := url.Parse(entry)
		if err != nil || file.Scheme != "file" {
			return fmt.Errorf("the side file %s is not a local one", entry)
		}
		if file.Fragment == "" {
			file.Fragment = file.Path
		}
		if err := os.Symlink(file.Path, filepath.Join(dir, filepath.Base(file.Fragment))); err != nil {
			return err
		}
	}
	return nil
}

type recordsKey struct{}

// WithRecords has the map whose split is the text "i" read inputs[i], which is a
// slice of its mapper's records, and not open its format.
func WithRecords(ctx context.Context, inputs []any) context.Context {
	return context.WithValue(ctx, recordsKey{}, inputs)
}

// RecordsOf returns what WithRecords gave for a split, if it was called.
func RecordsOf[T any](ctx context.Context, split rpc.Split) (_ format.Reader[T], given bool, _ error) {
	inputs, given := ctx.Value(recordsKey{}).([]any)
	if !given {
		return nil, false, nil
	}
	i, _ := strconv.Atoi(split.Text) // a number, by WithRecords's terms
	records, ok := inputs[i].([]T)
	if !ok {
		return nil, true, fmt.Errorf("input %d is a %T, but its mapper reads a %T", i+1, inputs[i], records)
	}
	return &sliceReader[T]{input: i + 1, records: records}, true, nil
}

type sliceReader[T any] struct {
	records     []T
	input, read int
}

func (r *sliceReader[T]) Next() (record T, ok bool) {
	if r.read == len(r.records) {
		return record, false
	}
	r.read++
	return r.records[r.read-1], true
}

func (r *sliceReader[T]) Err() error { return nil }

func (r *sliceReader[T]) Position() string {
	return fmt.Sprintf("input %d, record %d", r.input, r.read)
}
