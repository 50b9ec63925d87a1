package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

const (
	scratchInfix = "-between-jobs-"
	// A scratch directory's lease is written anew each leaseInterval, while its client lives.
	leaseName     = "_lease"
	leaseInterval = 10 * time.Minute
)

// MakeScratch makes a directory for the data between a driver's jobs. If its
// client dies without calling remove, a later one's sweep does so.
func (c *Client) MakeScratch(files store.FileSystem) (dir string, remove func() error, err error) {
	dir = store.Join(c.StagingDir, c.stagingOwner()+scratchInfix+rand.Text())
	lease := store.Join(dir, leaseName)
	sign := func() error { return store.WriteFile(files, lease, strings.NewReader("")) }
	if err = c.makeStagingDir(files, dir); err == nil {
		err = sign()
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot make a place for the data between jobs: %w", err)
	}

	ctx, stop := context.WithCancel(context.Background())
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for rpc.Pause(ctx, leaseInterval) == nil {
			_, _ = files.RemoveAll(lease), sign() // a directory with no lease is never swept
		}
	})
	return dir, func() error {
		stop()
		renewing.Wait()
		return files.RemoveAll(dir)
	}, nil
}

// isAbandonedScratch reports whether a name in the staging directory is scratch of
// this user's whose client died long ago, and left no job that may yet read it.
func (c *Client) isAbandonedScratch(name string, listLive func() ([]rpc.JobStatus, error)) bool {
	if !strings.HasPrefix(name, c.stagingOwner()+scratchInfix) {
		return false
	}
	lease, err := c.files.Stat(store.Join(c.StagingDir, name, leaseName))
	if err != nil || time.Since(lease.ModTime()) <= conf.StagingRetention.Get(c.Site) {
		return false
	}
	live, err := listLive()
	died := lease.ModTime().Add(2 * leaseInterval)
	return err == nil && !slices.ContainsFunc(live, func(job rpc.JobStatus) bool { return job.Submitted.Before(died) })
}
