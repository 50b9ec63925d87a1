package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// sweepPatience bounds the wait for a cluster's answers in a sweep.
const sweepPatience = 5 * time.Second

const planName = "plan"

// An Account is a Leader that tells one user of one cluster from all the others,
// who may share a staging directory.
type Account interface {
	rpc.Caller
	// Fingerprint is fit to be part of a file's name.
	Fingerprint() string
}

// stagingOwner starts the names of the client's directories. A cluster with no
// accounts, as the embedded one is, has its staging directory to itself.
func (c *Client) stagingOwner() string {
	if account, ok := c.Leader.(Account); ok {
		return account.Fingerprint()
	}
	return "local"
}

// stagingDirOf is OWNER-JOB-TOKEN. The token keeps it apart from that of a job
// with the same id, which a cluster may give out once its state is erased.
func (c *Client) stagingDirOf(id rpc.JobID, plan rpc.Plan) string {
	return store.Join(c.StagingDir, c.stagingOwner()+"-"+id.String()+"-"+plan.Token)
}

// jobStagedIn tells whose directory has this name, if it is one of this owner's.
func (c *Client) jobStagedIn(name string) (rpc.JobID, bool) {
	rest, owned := strings.CutPrefix(name, c.stagingOwner()+"-")
	text, _, _ := strings.Cut(rest, "-")
	id, err := rpc.ParseJobID(text)
	return id, owned && err == nil
}

// stage puts a job's files where TaskTrackers can read them.
func (c *Client) stage(ctx context.Context, dir string, program rpc.Program, plan rpc.Plan, cache []cacheSource) (rpc.JobFiles, error) {
	files := rpc.JobFiles{StagingDir: dir, Builtin: program.Builtin}
	err := c.makeStagingDir(c.files, dir)
	if err != nil {
		return files, fmt.Errorf("cannot stage the job: %w", err)
	}
	files.Plan, err = c.stagePlan(ctx, dir, plan)
	if err == nil && program.Builtin == "" {
		files.Programs, err = c.stageBuilds(ctx, dir, program.Builds)
	}
	if err == nil {
		if files.Cache, err = c.stageCache(ctx, dir, cache); err != nil {
			return files, err
		}
		err = cmp.Or(c.files.SyncDir(dir), c.files.SyncDir(c.StagingDir))
	}
	if err != nil {
		return files, fmt.Errorf("cannot stage the job: %w; see %s", err, conf.StagingDir.Name)
	}
	return files, nil
}

func (c *Client) stagePlan(ctx context.Context, dir string, plan rpc.Plan) (rpc.StagedFile, error) {
	var encoded bytes.Buffer
	var err error
	if plan.Splits, err = forTasks(plan.Splits); err != nil {
		return rpc.StagedFile{}, err
	}
	if err := gob.NewEncoder(&encoded).Encode(plan); err != nil {
		return rpc.StagedFile{}, err
	}
	return c.stageFile(ctx, store.Join(dir, planName), &encoded)
}

func (c *Client) stageFile(ctx context.Context, name string, content io.Reader) (rpc.StagedFile, error) {
	return pin(ctx, name, content, func(content io.Reader) error { return c.writeStaged(c.files, name, content) })
}

// pin hashes the content of the file at path while consume reads it.
func pin(ctx context.Context, path string, content io.Reader, consume func(io.Reader) error) (rpc.StagedFile, error) {
	hash := sha256.New()
	err := consume(io.TeeReader(interruptible{ctx, content}, hash))
	return rpc.StagedFile{Path: path, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// sweepStaging removes what this user's other clients have abandoned. It is silent,
// since whatever it cannot do now is tried again at the next submission.
func (c *Client) sweepStaging(ctx context.Context, own rpc.JobID) {
	ctx, cancel := context.WithTimeout(ctx, sweepPatience)
	defer cancel()
	entries, _ := c.files.List(c.StagingDir)
	listLive := sync.OnceValues(func() ([]rpc.JobStatus, error) { return rpc.ListJobs.Call(ctx, c.Leader, rpc.JobFilter{}) })
	for _, entry := range entries {
		if c.isAbandonedScratch(entry.Name(), listLive) {
			_ = c.files.RemoveAll(store.Join(c.StagingDir, entry.Name()))
		}
		id, owned := c.jobStagedIn(entry.Name())
		if !owned || id == own {
			continue
		}
		live, err := listLive()
		if err != nil || ctx.Err() != nil {
			return
		}
		if slices.ContainsFunc(live, func(job rpc.JobStatus) bool { return job.ID == id }) {
			continue
		}
		// A job that the cluster does not know may be about to be submitted.
		report, err := rpc.GetJob.Call(ctx, c.Leader, rpc.JobQuery{ID: id})
		forgotten := rpc.CodeOf(err) == rpc.NotFound && c.hasExpired(entry)
		if forgotten || err == nil && report.Status.State.Finished() {
			_ = c.files.RemoveAll(store.Join(c.StagingDir, entry.Name()))
		}
	}
}

// hasExpired reports whether a job's directory is too old to be awaiting its job.
func (c *Client) hasExpired(dir fs.FileInfo) bool {
	staged := dir.ModTime()
	if staged.Unix() <= 0 { // on S3, only files have times
		plan, err := c.files.Stat(store.Join(c.StagingDir, dir.Name(), planName))
		if err != nil {
			return false
		}
		staged = plan.ModTime()
	}
	return time.Since(staged) > conf.StagingRetention.Get(c.Site)
}
