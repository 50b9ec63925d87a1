package tasktracker

import (
	"fmt"

	"howdah/conf"
	"howdah/rpc"
)

// checkBuilt fails if a job has no program that runs here.
func checkBuilt(files rpc.JobFiles) error {
	if _, built := files.Programs[rpc.OwnPlatform]; built || files.Builtin != "" {
		return nil
	}
	return fmt.Errorf("the job was not built for this TaskTracker, which joined later; submit it with -D %s=%s", conf.MorePlatforms.Name, rpc.OwnPlatform)
}
