package tasktracker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/proctree"
)

func (r *rig) awaitHealth(fragment string) {
	r.t.Helper()
	eventually(r.t, "the tracker's ailment is "+fragment, func() bool {
		beat := r.heartbeat()
		return beat.Sequence > 0 && strings.Contains(beat.Unhealthy, fragment) && (beat.Unhealthy == "") == (fragment == "")
	})
}

func TestTheHealthScriptIsJudgedByItsLinesAndItsTime(t *testing.T) {
	r := newRig(t, 1)
	for script, want := range map[string]string{
		"echo fine; echo ' ERROR'; echo ERROR >&2; exit 1":   "",
		"echo fine; echo \"ERROR $2\"; echo ERROR 2; exit 1": "ERROR b c",
		"printf '%4096s' ''; echo ERROR":                     "",
		"sleep 1000 & printf ERROR":                          "ERROR",
	} {
		s := &healthScript{path: "/bin/sh", args: []string{r.stage("script", script).Path, "a", "b c"}, timeout: time.Minute}
		if got := s.run(t.Context(), proctree.NewOwner(r.dir)); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	slow := &healthScript{path: "/bin/sh", args: []string{"-c", "sleep 1000"}, timeout: time.Millisecond}
	wantAll(t, slow.run(t.Context(), proctree.NewOwner(r.dir)), conf.HealthTimeout.Name)
}

func TestTheHealthScriptsVerdictReachesTheLeader(t *testing.T) {
	r := newRig(t, 1)
	r.script = &healthScript{path: "/bin/cat", args: []string{r.path("verdict")}, interval: 20 * time.Millisecond, timeout: time.Minute}
	r.start().stage("verdict", "ERROR the fan\thas stopped\n")
	r.awaitHealth("ERROR the fan has stopped")
	r.stage("verdict", "")
	r.awaitHealth("")
}

func TestAHealthScriptThatCannotRunIsRefusedAtTheStart(t *testing.T) {
	plain := filepath.Join(t.TempDir(), "plain")
	must(t, os.WriteFile(plain, nil, 0o600))
	for _, path := range []string{plain, plain + "-missing", filepath.Dir(plain)} {
		c, err := conf.FromValues(map[string]string{conf.HealthScript.Name: path})
		must(t, err)
		if _, err := findHealthScript(c); err == nil || !strings.Contains(err.Error(), conf.HealthScript.Name) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

// breakDisk puts a file in the place of a disk's directory.
func (r *rig) breakDisk(which int) (mend func()) {
	dir := r.disks.All()[which].Dir
	eventually(r.t, "the disk is broken", func() bool { return os.RemoveAll(dir) == nil && os.WriteFile(dir, nil, 0o600) == nil })
	return func() { must(r.t, os.Remove(dir)) }
}

func TestAJobOutlivesTheDiskThatHadItsProgram(t *testing.T) {
	r := newRig(t, 2, conf.DiskCheckInterval.Name, "1000000").start()
	job := r.job(`touch "$JOB_DIR/note"`)
	job.Job.Files.Builtin, job.Job.Files.Programs = "", map[rpc.Platform]rpc.StagedFile{rpc.OwnPlatform: r.stage("program", "#!/bin/sh\nexec '"+r.self+"'\n")}
	r.succeed(job)
	r.breakDisk(0)
	r.succeed(job)
	r.succeed(job)
	if ailment := r.heartbeat().Unhealthy; ailment != "" {
		t.Errorf("with a disk left, the tracker says %s", ailment)
	}
}

func TestAFailedDiskCostsItsTaskNoFailureAndIsTakenBack(t *testing.T) {
	r := newRig(t, 1, conf.DiskCheckInterval.Name, "1000000").start()
	job := r.job("")
	r.succeed(job)
	mend := r.breakDisk(0)
	r.await(r.begin(job), rpc.AttemptKilled, conf.LocalDir.Name, "has failed")
	r.awaitHealth("no directory of " + conf.LocalDir.Name)
	r.await(r.begin(job), rpc.AttemptKilled, "no directory of")
	endless := job
	endless.Attempt.Try = excusedTries
	r.await(r.begin(endless), rpc.AttemptFailed, "no directory of")
	mend()
	r.awaitHealth("")
	r.succeed(job)
}

func TestRunningOutOfScratchSpaceNamesTheKey(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job(`cat "$HERE/where" >"$ORDERS"; [ -s "$ORDERS" ] || echo "fail write $OUTPUT: no space left on device" >"$ORDERS"`)
	job.Attempt.Try = doubtfulTries
	r.await(r.begin(job), rpc.AttemptFailed, "ran out of scratch space", conf.LocalDir.Name)
	r.stage("where", "fail write /shared/out: no space left on device")
	if report := r.await(r.begin(job), rpc.AttemptFailed); strings.Contains(report.Diagnostic, "scratch") {
		t.Errorf("another disk's lack is put down to scratch space: %s", report.Diagnostic)
	}
}
