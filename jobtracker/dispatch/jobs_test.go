package dispatch

import (
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

func TestLargeJobStartsOnceItsLocationsHaveDrippedIntoTheLog(t *testing.T) {
	const maps = 100_000
	log, _ := test.NewNullLogger()
	d := New(Options{Sharing: conf.DefaultSharing(), Log: log}, &clock{time.Unix(0, 0)}, state.New())
	rules := rpc.TaskRules{MaxAttempts: 1}
	spec := rpc.JobSpec{Maps: maps, Rules: [2]rpc.TaskRules{rules, rules}, Files: rpc.JobFiles{Builtin: "examples", Plan: rpc.StagedFile{Path: "plan"}}}
	for range maps {
		spec.Locations.Add(rpc.Location{Host: "a"})
	}
	submit := func() *state.Job {
		spec.ID, _ = d.NewJobID("ada")
		command, pages, err := state.Submission(spec, "ada")
		if err != nil || d.Submit(command, pages) != nil {
			t.Fatal("the job was refused:", err)
		}
		return d.Draft().Jobs[spec.ID]
	}
	killed, job := submit(), submit()
	d.Kill(killed.Spec.ID, "ada")
	if _, err := d.Heartbeat("a", &rpc.Heartbeat{Joining: true, Tracker: rpc.TrackerInfo{MapSlots: 1}}, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Heartbeat("a", &rpc.Heartbeat{Tracker: rpc.TrackerInfo{MapSlots: 1}}, func() {}); err != nil {
		t.Fatal(err)
	}

	drips := 0
	for logged := 0; len(job.Attempts) == 0; drips++ {
		d.Drip()
		d.Settle()
		was := logged
		if logged = len(job.Placement.Replicas) + len(job.Placement.Ends); logged == was {
			t.Fatal("a drip logged nothing, so no write would bring the next")
		}
	}
	if drips < 2 || len(job.Placement.Ends) != maps {
		t.Errorf("the setup was launched after %d drips, with %d splits located", drips, len(job.Placement.Ends))
	}
}
