package tasktracker

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux's tools")
	}
}

// escape starts a process that keeps stdout open, and has neither the task's
// parent, group, session nor environment.
const escape = `(env -i setsid sleep 1000 & echo $! >>"$HERE/strays");`

func TestWhatAnAttemptLeftRunningEndsWithIt(t *testing.T) {
	needLinux(t)
	for name, test := range map[string]struct {
		then string
		end  rpc.AttemptState
	}{
		"success": {"", rpc.AttemptSucceeded},
		"failure": {"exit 1", rpc.AttemptFailed},
		"crash":   {"kill -9 $PPID", rpc.AttemptFailed},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1).start()
			r.await(r.begin(r.job(escape+test.then)), test.end)
			if living := r.living("strays"); len(living) > 0 || r.read("strays") == "" {
				t.Errorf("of %q, %v live", r.read("strays"), living)
			}
		})
	}
}

func TestATidyChildIsReused(t *testing.T) {
	r := newRig(t, 2).start()
	job := r.job(`pwd -P >>"$HERE/places"; echo "$JOB_DIR" >>"$HERE/shared"`)
	if first, second := r.succeed(job), r.succeed(job); first != second {
		t.Errorf("%d and %d ran the tasks", first, second)
	}
	places, shared := strings.Fields(r.read("places")), strings.Fields(r.read("shared"))
	if diskOf := func(work string) string { return filepath.Join(work, "../../../..") }; diskOf(places[0]) == diskOf(places[1]) {
		t.Errorf("two tasks ran on one of two disks: %q", places)
	}
	if shared[0] != shared[1] || !exists(shared[0]) {
		t.Errorf("the tasks shared %q", shared)
	}
}

func TestAKilledJobFreesItsSlotsInEveryState(t *testing.T) {
	needLinux(t)
	r := newRig(t, 1).start()
	job := r.job(`echo $PPID >>"$HERE/children"; mkdir "$HERE/first" || exit 0;` + escape + `trap '' TERM QUIT; kill -STOP $PPID; touch "$HERE/stopped"; sleep 1000`)
	stopped := r.begin(job)
	eventually(t, "a child is stopped", func() bool { return exists(r.path("stopped")) })
	r.succeed(job) // which leaves an idle child
	r.order(func(reply *rpc.HeartbeatReply) { reply.KillJobs = []rpc.JobID{testJob} })
	r.await(stopped, rpc.AttemptKilled)
	eventually(t, "the job has left nothing", func() bool {
		files, _ := os.ReadDir(r.disks.All()[0].JobDir(""))
		return len(files)+len(r.living("children"))+len(r.living("strays"))+len(r.heartbeat().Attempts) == 0
	})
}

func TestManySlotsStartAFreshlyCopiedProgramAtOnce(t *testing.T) {
	r := newRig(t, 4).start()
	job := r.job("")
	job.Job.Files.Builtin, job.Job.Files.Programs = "", map[rpc.Platform]rpc.StagedFile{rpc.OwnPlatform: r.stage("program", "#!/bin/sh\necho I ran >&2\n")}
	var attempts []rpc.AttemptID
	for number := range 50 {
		job.Attempt.Task.Job.Number = number
		attempts = append(attempts, r.begin(job))
	}
	for _, id := range attempts {
		r.await(id, rpc.AttemptFailed, "I ran")
	}
}

func TestMemoryIsLimitedOverTheWholeTree(t *testing.T) {
	needLinux(t)
	r := newRig(t, 1).start()
	// Each dd holds its block for as long as nothing reads it.
	job := r.job(`for i in 1 2 3 4; do (setsid sh -c 'dd if=/dev/zero bs=40M count=1 | sleep 1000' & echo $! >>"$HERE/strays"); done; sleep 1000`)
	job.Attempt.Task.Kind, job.Limits.MemoryMB = rpc.ReduceTask, 150
	r.await(r.begin(job), rpc.AttemptFailed, "MiB of memory, over the limit of 150 MiB; raise "+conf.ReduceMemory.Name)
	if living := r.living("strays"); len(living) > 0 {
		t.Errorf("%v live", living)
	}
}

func TestAChildIsNotReusedUnderALowerMemoryLimit(t *testing.T) {
	r := newRig(t, 1).start()
	large := r.job("")
	small := large
	large.Limits.MemoryMB, small.Limits.MemoryMB = 2000, 1000
	if first, second, third := r.succeed(large), r.succeed(small), r.succeed(large); first == second || second != third {
		t.Errorf("the tasks ran in %d, %d and %d", first, second, third)
	}
}

func TestAFloodedLogKeepsItsEndThroughACrash(t *testing.T) {
	const limit, last = 64 << 10, "my last words\n"
	r := newRig(t, 1, conf.TaskLogLimit.Name, "64").start()
	id := r.begin(r.job(`yes flood | head -c 6000000 >&2; echo my last words >/dev/stderr; echo exit >"$ORDERS"`))
	r.await(id, rpc.AttemptFailed, "(exit status 3): my last words")
	page, err := r.logs.Read(t.Context(), rpc.LogQuery{Attempt: id, Logs: []rpc.LogPosition{{Name: rpc.StderrLog}}}, true)
	must(t, err)
	if kept := page.Logs[0]; len(kept.Data) != limit || kept.End() != int64(6000000+len(last)) || !strings.HasSuffix(string(kept.Data), "flood\n"+last) {
		t.Errorf("%d bytes are kept, from %d: %.80q", len(kept.Data), kept.Offset, kept.Data)
	}
}

func TestMapsFindCachedFilesOnTheirOwnDisk(t *testing.T) {
	r := newRig(t, 2).start()
	job := r.job(`[ -e words ] || exit 1; cat words >>"$HERE/seen"; readlink words >>"$HERE/targets"`)
	job.Job.Files.Cache = []rpc.CachedFile{{StagedFile: r.stage("cached", "hello "), Link: "words"}}
	for range 4 {
		r.succeed(job)
	}
	targets := strings.Fields(r.read("targets"))
	for i, target := range targets {
		if !strings.HasPrefix(target, r.disks.All()[i%2].Dir) || target != targets[i%2] {
			t.Errorf("the links lead to %q", targets)
		}
	}
	wantAll(t, r.read("seen"), strings.Repeat("hello ", 4))
	job.Attempt.Task.Kind = rpc.SetupTask
	r.await(r.begin(job), rpc.AttemptFailed, "exit status 1")

	job.Attempt.Task = rpc.TaskID{Job: rpc.JobID{Number: 2}}
	job.Job = &rpc.JobBrief{Files: job.Job.Files}
	job.Job.Files.Cache = []rpc.CachedFile{{StagedFile: r.stage("cached", "hello "), Link: "../out"}}
	r.await(r.begin(job), rpc.AttemptFailed, "cannot name a link")
}

func TestStagedFilesGoOnlyWithARetiredJobThatWasCleanedUpHere(t *testing.T) {
	for name, test := range map[string]struct {
		dir              string
		kind             rpc.TaskKind
		retired, removed bool
	}{
		"retired":              {"ann-" + testJob.String() + "-token", rpc.CleanupTask, true, true},
		"cleaned up elsewhere": {"ann-" + testJob.String() + "-token", rpc.MapTask, true, false},
		"the tracker stops":    {"ann-" + testJob.String() + "-token", rpc.CleanupTask, false, false},
		"another job's":        {"ann-" + testJob.String() + "0-token", rpc.CleanupTask, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1).start()
			job := r.job("")
			job.Attempt.Task.Kind, job.Job.Files.StagingDir = test.kind, r.path(test.dir)
			must(t, os.Mkdir(r.path(test.dir), 0o700))
			r.succeed(job)
			if test.retired {
				r.order(func(reply *rpc.HeartbeatReply) { reply.KillJobs = []rpc.JobID{testJob} })
				eventually(t, "the job is purged", func() bool { return len(r.heartbeat().Jobs) == 0 })
			}
			if r.stop(); exists(r.path(test.dir)) == test.removed {
				t.Errorf("removed: %t", !test.removed)
			}
		})
	}
}
