package mapred

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"howdah/client"
	"howdah/client/mapred/internal/host"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
)

// A Driver runs a program's jobs. It may be used by several goroutines, to run
// jobs side by side.
type Driver struct {
	// Args is what follows the program on the command line, less generic options.
	Args []string

	command string
	program Program
	host    host.Host
	conf    *conf.Config
	files   store.FileSystem
	scratch func() (string, error)

	mu         sync.Mutex
	temps      map[string]string // where each that Temp gave lies
	scratchErr error

	skippingJobs int // of those that wrote to a Temp
	carried      []carriedSkips
}

// Counters is a finished job's counters.
type Counters struct{ all rpc.Counters }

// Get returns a counter's value, or 0 if nothing counted it.
func (c Counters) Get(group, name string) int64 { return c.all.Get(group, name) }

// Group returns all of a group's counters, by name.
func (c Counters) Group(group string) map[string]int64 {
	values := map[string]int64{}
	for _, counter := range c.all {
		if counter.Group == group {
			values[counter.Name] = counter.Value
		}
	}
	return values
}

// Skipped returns how many bad records the maps skipped, which they do only if
// the setting howdah.map.skip.records allows it.
func (c Counters) Skipped() int64 { return c.Get(rpc.SkipGroup, rpc.SkippedRecords) }

// Conf returns the value of a setting, or "" if it has none.
func (d *Driver) Conf(name string) string { return d.conf.Lookup(name) }

// Usage returns an error that shows the program's command line, ending in args.
func (d *Driver) Usage(args string) error {
	return fmt.Errorf("usage: %s [-D KEY=VALUE]... %s", d.command, args)
}

func (d *Driver) scope() scope { return scope{conf: d.conf, files: d.files} }

// CheckOutput fails if a job could not take a path for its output. Run checks that
// too, but a chain of jobs may want to know before its first.
func (d *Driver) CheckOutput(path string) error {
	_, err := client.NewPlan(d.files, d.conf, "", path)
	return err
}

// Temp returns a new path for one job's output, which later jobs and [Read] can
// read. It is removed when the program ends, fails or is interrupted. If there is
// no place for it, the next Run says why.
func (d *Driver) Temp() string {
	dir, err := d.scratch()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.scratchErr = cmp.Or(d.scratchErr, err)
	path := store.Join(dir, strconv.Itoa(len(d.temps)))
	d.temps[pinned(path)] = path
	return pinned(path)
}

// Discard removes a path that Temp gave, without waiting for the program's end.
// It leaves any other path alone, such as the one that a loop starts from.
func (d *Driver) Discard(temp string) {
	d.mu.Lock()
	path, ok := d.temps[temp]
	ok = ok && d.scratchErr == nil
	d.mu.Unlock()
	if ok {
		_ = d.files.RemoveAll(path) // it is tried again at the end
	}
}

// Run runs the one of the program's Jobs that has this name, and waits until it
// has finished. If it succeeded, its output is whole, and has a _SUCCESS file.
// If ctx ends first, the job is killed.
//
// It takes a name because tasks do: a function that the driver made or changed
// could not reach them.
func (d *Driver) Run(ctx context.Context, name string, run Run, params ...Setting) (Counters, error) {
	d.mu.Lock()
	scratchErr := d.scratchErr
	d.mu.Unlock()
	job, err := d.program.find(name)
	if err = cmp.Or(scratchErr, err, ctx.Err()); err != nil {
		return Counters{}, err
	}
	plan, err := d.plan(ctx, job, run, params)
	if err != nil {
		return Counters{}, err
	}
	counters, err := d.host.Run(ctx, plan, d.program.compile)
	if err == nil {
		d.carrySkipped(name, plan.Output, Counters{counters})
	} else if ctx.Err() != nil {
		err = fmt.Errorf("%w: %w", context.Cause(ctx), err)
	}
	return Counters{counters}, err
}

func (d *Driver) plan(ctx context.Context, job Definition, run Run, params []Setting) (plan rpc.Plan, err error) {
	outline, err := job.outline()
	if err != nil {
		return plan, err
	}
	settings, err := run.settings(d.conf, outline, params)
	switch {
	case err != nil:
		return plan, err
	case outline.totalOrder && conf.Reduces.Get(settings) == 0:
		return plan, fmt.Errorf("the job %s sorts its output, which takes a reducer; raise %s", job.String(), conf.Reduces.Name)
	case run.Input.kind == noInput:
		return plan, fmt.Errorf("the job %s was given no Input", job.String())
	case outline.writes && run.Output == "":
		return plan, fmt.Errorf("the job %s has Outputs, but was given no output directory", job.String())
	}
	files := mount.New(settings)
	defer files.Close()
	sources, err := run.Input.list(files, settings, outline)
	if err != nil {
		return plan, err
	}
	if plan, err = client.NewPlan(files, settings, job.String(), run.Output); err != nil {
		return plan, err
	}

	slots, err := d.host.Slots(ctx)
	if err != nil {
		return plan, err
	}
	if plan.Splits, err = cutSplits(files, settings, sources, slots.Map); err != nil {
		return plan, err
	}
	for _, split := range plan.Splits {
		plan.InputBytes += split.Size()
	}
	plan.Reduces = client.CountReduces(plan.Splits, settings, slots.Reduce)
	if outline.totalOrder && plan.Reduces > 1 {
		plan.Boundaries = chooseBoundaries(ctx, job, sources, plan, scope{conf: settings, files: files})
	}
	return plan, nil
}
