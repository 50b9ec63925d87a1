package tasktracker

import (
	"testing"

	"howdah/rpc"
)

func TestJobWithNoBuildForThisPlatformSaysHowToAddOne(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job("")
	job.Job.Files.Builtin, job.Job.Files.Programs = "", map[rpc.Platform]rpc.StagedFile{"plan9/arm": r.stage("program", "#!/bin/sh\n")}
	r.await(r.begin(job), rpc.AttemptFailed, "-D howdah.job.platforms="+string(rpc.OwnPlatform))
}
