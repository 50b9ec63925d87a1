// Package client plans, submits and monitors jobs.
package client

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/mount"
)

const (
	// reconnectPause is the wait after a call that found no leader.
	reconnectPause = 200 * time.Millisecond
	// cleanupPatience is how long a client waits for a job that it killed.
	cleanupPatience = 10 * time.Second
)

// A Client runs jobs on one cluster.
type Client struct {
	Leader rpc.Caller
	// Site holds the settings beneath each job's own.
	Site       *conf.Config
	StagingDir string
	// OneHost says that the cluster has no nearer and farther TaskTrackers.
	OneHost bool
	// Pages is the address of the cluster's web pages, if it has any.
	Pages string
	// Log takes the lines that tell how a job is doing.
	Log io.Writer
	// Terminal, if set, is the Log too, and shows bars and a summary in place of
	// Hadoop's lines.
	Terminal *Terminal

	files *mount.Table // in the copy that forJob makes
}

// Slots counts the cluster's slots.
func (c *Client) Slots(ctx context.Context) (rpc.Slots, error) {
	cluster, err := rpc.GetCluster.Call(ctx, c.Leader, rpc.Empty{})
	if err != nil {
		return rpc.Slots{}, err
	}
	var slots rpc.Slots
	for _, tracker := range cluster.TaskTrackers {
		slots.Map += tracker.MapSlots
		slots.Reduce += tracker.ReduceSlots
	}
	return slots, nil
}

// Run submits a plan and waits for its job, through any outage of the cluster.
// If ctx ends first, it kills the job.
func (c *Client) Run(ctx context.Context, program rpc.Program, plan rpc.Plan) (rpc.Counters, error) {
	notes, err := c.openNotes(plan)
	if err != nil {
		return nil, err
	} else if notes != nil {
		plan.NotesDir = notes.dir
		defer notes.close()
	}
	s, err := c.start(ctx, program, plan)
	if err != nil {
		return nil, err
	}
	defer s.client.files.Close()
	var chores sync.WaitGroup
	defer chores.Wait()
	chores.Go(func() { s.client.sweepStaging(ctx, s.job) })
	running, ended := context.WithCancel(ctx)
	chores.Go(func() { s.keepTokensAlive(running) })

	if err = s.await(ctx); err != nil && ctx.Err() != nil {
		err = s.kill(ctx)
	}
	ended()
	if err != nil {
		return nil, err // the job may be running, and need its staged files
	}
	s.dismantle(ctx)
	if notes != nil {
		s.greatestLoad = notes.collect(s.job)
	}
	return s.conclude(ctx, plan.Output)
}

// Submit returns once the cluster has taken a plan's job, which then runs without
// the client. If ctx ends first, there is no job, or it is killed.
func (c *Client) Submit(ctx context.Context, program rpc.Program, plan rpc.Plan) (rpc.JobID, error) {
	s, err := c.start(ctx, program, plan)
	if err != nil {
		return rpc.JobID{}, err
	}
	defer s.client.files.Close()
	if conf.Profile.Get(s.client.Site) {
		c.logf(warning, "%s has no effect, as no client waits to collect the profiles", conf.Profile.Name)
	}
	s.client.sweepStaging(ctx, s.job)
	return s.job, nil
}

// Wait follows a job that was submitted earlier, as Run does. If ctx ends first,
// the job runs on.
func (c *Client) Wait(ctx context.Context, job rpc.JobID) (rpc.Counters, error) {
	if _, err := rpc.GetJob.Call(ctx, c.Leader, rpc.JobQuery{ID: job}); err != nil {
		return nil, err
	}
	m := &monitor{client: c, job: job}
	m.announce()
	if err := m.await(ctx); err != nil {
		return nil, err
	}
	return m.conclude(ctx, m.report.Status.Output)
}

// A submission is a job that this client has staged.
type submission struct {
	monitor
	stagingDir string
	secrets    rpc.Secrets
}

// start stages and submits a job. The caller closes the files of the result's client.
func (c *Client) start(ctx context.Context, program rpc.Program, plan rpc.Plan) (*submission, error) {
	settings, err := settingsOf(plan)
	if err != nil {
		return nil, err
	}
	own, err := c.forJob(plan)
	if err != nil {
		return nil, err
	}
	s, err := own.hand(ctx, program, plan, settings)
	if err != nil {
		own.files.Close()
	}
	return s, err
}

// hand gives the cluster a job, or leaves nothing of it.
func (c *Client) hand(ctx context.Context, program rpc.Program, plan rpc.Plan, settings *conf.Config) (*submission, error) {
	spec, err := c.describe(plan, settings)
	if err != nil {
		return nil, err
	}
	if c.OneHost {
		spec.Locations = rpc.Placement{}
	} else if err := c.respell(ctx, spec.Locations.Places); err != nil {
		return nil, err
	}
	cache, err := findCache(c.files, settings)
	if err != nil {
		return nil, err
	}
	if spec.ID, err = rpc.NewJobID.Call(ctx, c.Leader, rpc.Empty{}); err != nil {
		return nil, err
	}
	if spec.Maps == 0 {
		c.logf(warning, "The job has no input; names that start with _ or . are skipped")
	}
	roots, err := rootsOf(plan, c.StagingDir, cache)
	if err != nil {
		return nil, err
	}
	if spec.Secrets, err = c.files.Delegate(ctx, roots); err != nil {
		return nil, err
	}
	s := &submission{monitor{client: c, job: spec.ID, bars: bars{inputBytes: plan.InputBytes}}, c.stagingDirOf(spec.ID, plan), spec.Secrets}
	if spec.Files, err = c.stage(ctx, s.stagingDir, program, withoutCredentials(plan), cache); err != nil {
		s.dismantle(ctx)
		return nil, err
	}

	if err = s.submit(ctx, spec); err == nil {
		return s, nil
	}
	if ctx.Err() != nil { // the cluster may have taken the job even so
		if err := s.kill(ctx); err != nil {
			return nil, err
		}
		if _, err = s.conclude(ctx, plan.Output); err == nil {
			err = ctx.Err()
		}
	}
	s.dismantle(ctx)
	return nil, err
}

// describe returns what the JobTracker needs to know of a plan.
func (c *Client) describe(plan rpc.Plan, settings *conf.Config) (spec rpc.JobSpec, err error) {
	spec = rpc.JobSpec{
		Name: cmp.Or(conf.JobName.Get(settings), plan.Job), Queue: conf.JobQueue.Get(settings), Output: plan.Output,
		Maps: len(plan.Splits), Reduces: plan.Reduces, Conf: ShownSettings(settings),
		Rules: [2]rpc.TaskRules{
			rpc.MapTask: {
				MaxAttempts: conf.MaxMapAttempts.Get(settings), MaxFailedPercent: conf.MaxFailedMaps.Get(settings),
				Speculative: conf.SpeculateMaps.Get(settings), MemoryMB: conf.MapMemory.Get(settings), Cores: conf.MapCores.Get(settings),
			},
			rpc.ReduceTask: {
				MaxAttempts: conf.MaxReduceAttempts.Get(settings), MaxFailedPercent: conf.MaxFailedReduces.Get(settings),
				Speculative: conf.SpeculateReduces.Get(settings), MemoryMB: conf.ReduceMemory.Get(settings), Cores: conf.ReduceCores.Get(settings),
			},
		},
		SlowStart:          conf.SlowStart.Get(settings),
		MaxTrackerFailures: conf.MaxTrackerFailures.Get(settings),
		TaskTimeout:        conf.TaskTimeout.Get(settings),
	}
	if spec.Priority, err = rpc.ParsePriority(conf.JobPriority.Get(settings)); err != nil {
		return spec, err
	}
	for i, split := range plan.Splits {
		if len(split.Locations) > 0 {
			for len(spec.Locations.Ends) < i {
				spec.Locations.Add()
			}
			spec.Locations.Add(split.Locations...)
		}
	}
	return spec, nil
}
