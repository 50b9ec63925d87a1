//go:build isolation

package tasktracker

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"howdah/rpc"
	"howdah/tasktracker/account"
	"howdah/tasktracker/proctree"
)

// newRootRig is a tracker that switches users. Anyone may write in its directory.
func newRootRig(t *testing.T) *rig {
	if !account.CanSwitch() {
		t.Fatal("these tests need root")
	}
	r := newRig(t, 1)
	r.users = userPolicy{own: rpc.RootUser, switches: true}
	_, err := proctree.Output(exec.Command("install", r.self, r.path("howdah")))
	must(t, err)
	r.self = r.path("howdah")
	for _, dir := range []string{filepath.Dir(r.dir), filepath.Dir(r.disks.All()[0].Dir)} {
		must(t, os.Chmod(dir, 0o755))
	}
	must(t, os.Chmod(r.dir, fs.ModeSticky|0o777))
	return r.start()
}

// jobOfNobody is as job. Only the files that the test stages afterwards are root's alone.
func (r *rig) jobOfNobody(script string) rpc.Launch {
	launch := r.job(script)
	launch.Job.User = "nobody"
	must(r.t, os.Chmod(launch.Job.Files.Plan.Path, 0o644))
	return launch
}

func (r *rig) heldJob(id rpc.AttemptID) *job {
	r.Tracker.mu.Lock()
	defer r.Tracker.mu.Unlock()
	return r.jobs[id.Task.Job]
}

// wantUnread has nobody name a file as a job's plan, and as one to cache.
func (r *rig) wantUnread(file rpc.StagedFile, why string) {
	for _, name := range []func(*rpc.JobFiles){
		func(f *rpc.JobFiles) { f.Plan = file },
		func(f *rpc.JobFiles) {
			f.Cache = []rpc.CachedFile{{StagedFile: file, Link: "x", Visibility: rpc.Public}}
		},
	} {
		job := r.jobOfNobody("")
		job.Attempt.Task.Job.Number += r.tasks
		job.Limits.Timeout = 20 * time.Second
		name(&job.Job.Files)
		r.await(r.begin(job), rpc.AttemptFailed, file.Path, why)
	}
}

func TestAsRootATrackerCopiesOnlyWhatTheUserCanRead(t *testing.T) {
	r := newRootRig(t)
	r.wantUnread(r.stage("secret", "true"), "permission denied")
}

func TestAsRootNoTaskCanChangeWhatIsCachedForEveryone(t *testing.T) {
	r := newRootRig(t)
	job := r.jobOfNobody(`copy=$(readlink x); grep -q text x && ! chmod u+w "$copy" && ! chmod u+w "${copy%/*}" && ! rm -f "$copy"`)
	job.Job.Files.Cache = []rpc.CachedFile{{StagedFile: r.stage("public", "text"), Link: "x", Visibility: rpc.Public}}
	must(t, os.Chmod(r.path("public"), 0o644))
	r.succeed(job)
}

func TestAsRootATrackerRemovesOnlyWhatTheUserCould(t *testing.T) {
	r := newRootRig(t)
	job := r.jobOfNobody(`ln -s "$HERE" link; ln -s "$HERE" "$JOB_DIR/link"`)
	job.Attempt.Task.Kind = rpc.CleanupTask
	staging := "x-" + job.Attempt.Task.Job.String() + "-y"
	job.Job.Files.StagingDir = r.path(staging)
	must(t, os.Mkdir(r.path(staging), 0o755))
	r.stage(staging+"/kept", "root's")
	r.succeed(job)
	r.order(func(reply *rpc.HeartbeatReply) { reply.KillJobs = []rpc.JobID{job.Attempt.Task.Job} })
	eventually(t, "the job is purged", func() bool { return r.heldJob(job.Attempt) == nil })
	r.stop()
	if left, _ := os.ReadDir(r.disks.All()[0].JobDir("")); len(left) > 0 || r.read(staging+"/kept") == "" {
		t.Errorf("the job left %v, and root's file has %q", left, r.read(staging+"/kept"))
	}
}

func TestAsRootATrackerFollowsNoLinkThatATaskLeft(t *testing.T) {
	r := newRootRig(t)
	secret := r.stage("secret", "hush").Path
	must(t, os.Mkdir(r.path("roots"), 0o755))
	job := r.jobOfNobody(`rmdir "$JOB_DIR"; ln -s "$HERE/roots/made" "$JOB_DIR"`)
	id := r.await(r.begin(job), rpc.AttemptSucceeded).ID
	r.await(r.begin(job), rpc.AttemptFailed)
	if exists(r.path("roots/made")) {
		t.Error("it made a directory where the user cannot")
	}

	j, disk := r.heldJob(id), r.disks.All()[0]
	r.Tracker.mu.Lock()
	j.outputs[id] = mapOutput{disk, []rpc.Extent{{Length: 4}}}
	r.Tracker.mu.Unlock()
	output := j.outputPath(disk, id)
	// Not every system keeps a user from making a hard link to another's file.
	for _, swap := range []func(from, to string) error{os.Symlink, os.Link} {
		must(t, swap(secret, output))
		var sent bytes.Buffer
		if err := r.upload(&sent, rpc.ShuffleRequest{Maps: []rpc.AttemptID{id}}); bytes.Contains(sent.Bytes(), []byte("hush")) {
			t.Errorf("it served root's file as map output (%v)", err)
		}
		fetch := link{attempt: &attempt{job: j}, path: output}
		if _, err := fetch.receive(t.Context(), nil, nil); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("fetching into root's file: %v", err)
		}
		must(t, os.Remove(output))
	}
}

func TestAsRootAnotherAccountsProcessesAreEndedAndMeasured(t *testing.T) {
	r := newRootRig(t)
	r.succeed(r.jobOfNobody(`setsid sh -c 'echo $$ >"$0/pid"; exec sleep 60' "$HERE" & until [ -s "$HERE/pid" ]; do sleep 0.01; done`))
	if left := r.living("pid"); len(left) > 0 {
		t.Errorf("%v outlived its task", left)
	}
	hog := r.jobOfNobody(`held=$(head -c 150000000 /dev/zero | tr '\0' x); sleep 50`)
	hog.Attempt.Task.Job.Number++
	hog.Limits.MemoryMB = 100
	r.await(r.begin(hog), rpc.AttemptFailed, "over the limit of 100 MiB")
}

func TestAsRootAJobCannotStageWhatTheTrackerHasOpen(t *testing.T) {
	r := newRootRig(t)
	must(t, os.Mkdir(r.path("private"), 0o700))
	secret := r.stage("private/plan", "true")
	must(t, os.Chmod(secret.Path, 0o644))
	open, err := os.Open(secret.Path)
	must(t, err)
	defer open.Close()
	secret.Path = r.path("link")
	must(t, os.Symlink(fmt.Sprint("/proc/self/fd/", open.Fd()), secret.Path))
	r.wantUnread(secret, "permission denied")
	r.wantUnread(rpc.StagedFile{Path: "/proc/self/maps"}, "permission denied")
}

func TestAsRootAStagedPipeHoldsNoThread(t *testing.T) {
	r := newRootRig(t)
	must(t, syscall.Mkfifo(r.path("pipe"), 0o644))
	r.wantUnread(rpc.StagedFile{Path: r.path("pipe")}, "not a regular file")
}

func TestAsRootScratchSpaceThatAUserCouldSwapTakesNoUsersJob(t *testing.T) {
	r := newRootRig(t)
	must(t, os.Chmod(filepath.Dir(r.disks.All()[0].Dir), 0o777))
	if report := r.await(r.begin(r.jobOfNobody("")), rpc.AttemptKilled, "other than root can change"); !report.Declined {
		t.Error("the job would come back")
	}
}

func TestAsRootALinkToADirectoryMustBeGuardedToo(t *testing.T) {
	const nobody = 65534
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	must(t, errors.Join(os.Mkdir(at("disk"), 0o755), os.Mkdir(at("home"), 0o755), os.Chown(at("home"), nobody, nobody)))
	must(t, errors.Join(os.Symlink("disk", at("roots")), os.Symlink("../disk", at("home/users")), os.Symlink("home/users", at("via"))))
	for name, guarded := range map[string]bool{"disk": true, "roots": true, "home": false, "home/users": false, "via": false} {
		if err := account.CheckGuarded(at(name)); (err == nil) != guarded {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAsRootAnotherUsersProcessCannotCountAgainstATask(t *testing.T) {
	r := newRootRig(t)
	job := r.jobOfNobody(`awk '/file locks/ {print $4}' /proc/self/limits >"$HERE/draft"; mv "$HERE/draft" "$HERE/mark"
		until [ -e "$HERE/full" ]; do sleep 0.05; done; sleep 2`)
	job.Limits.MemoryMB = 100
	id := r.begin(job)
	eventually(t, "the task tells its mark", func() bool { return exists(r.path("mark")) })
	hog := exec.Command("bash", "-c", `ulimit -Sx "$(cat mark)"; held=$(head -c 150000000 /dev/zero | tr '\0' x); : >full; read`)
	hog.Dir, hog.SysProcAttr = r.dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	input, err := hog.StdinPipe()
	must(t, errors.Join(err, hog.Start()))
	defer hog.Wait() //nolint:errcheck // it is killed with the task
	defer input.Close()
	r.await(id, rpc.AttemptSucceeded)
}
