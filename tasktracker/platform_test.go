package tasktracker

import (
	"testing"

	"howdah/rpc"
)

func TestJobWithNoBuildForThisPlatformIsDeclined(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job("")
	job.Job.Files.Builtin, job.Job.Files.Programs = "", map[rpc.Platform]rpc.StagedFile{"plan9/arm": r.stage("program", "#!/bin/sh\n")}
	if report := r.await(r.begin(job), rpc.AttemptKilled, "-D howdah.job.platforms="+string(rpc.OwnPlatform)); !report.Declined {
		t.Errorf("got %+v", report)
	}
}
