package client

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// Platforms lists what a job's program must be built for: the TaskTrackers'
// platforms and the configured ones or, if there are none, the client's own.
func (c *Client) Platforms(ctx context.Context) ([]rpc.Platform, error) {
	if c.OneHost {
		return []rpc.Platform{rpc.OwnPlatform}, nil
	}
	cluster, err := rpc.GetCluster.Call(ctx, c.Leader, rpc.Empty{})
	if err != nil {
		return nil, err
	}
	platforms := map[rpc.Platform]bool{}
	for _, tracker := range cluster.TaskTrackers {
		platforms[tracker.Platform] = true
	}
	for _, platform := range conf.MorePlatforms.Get(c.Site) {
		platforms[rpc.Platform(platform)] = true
	}
	if delete(platforms, ""); len(platforms) == 0 {
		platforms[rpc.OwnPlatform] = true
	}
	return slices.Sorted(maps.Keys(platforms)), nil
}

func (c *Client) stageBuilds(ctx context.Context, dir string, builds map[rpc.Platform]string) (map[rpc.Platform]rpc.StagedFile, error) {
	staged := map[rpc.Platform]rpc.StagedFile{}
	for platform, executable := range builds {
		file, err := os.Open(executable)
		if err != nil {
			return nil, err
		}
		staged[platform], err = c.stageFile(ctx, store.Join(dir, "program-"+strings.ReplaceAll(string(platform), "/", "-")), file)
		if file.Close(); err != nil {
			return nil, err
		}
	}
	return staged, nil
}
