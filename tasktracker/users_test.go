package tasktracker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"howdah/rpc"
)

func TestAJobOfAUserWithNoAccountIsDeclined(t *testing.T) {
	r := newRig(t, 1)
	r.users = userPolicy{own: rpc.RootUser, switches: true, Admission: rpc.Admission{NoRoot: true}}
	r.start()
	job := r.job("")
	for user, reason := range map[string]string{"no-such-account": "account", "0": "account", "--help": "account", "root": "no task as root"} {
		job.Attempt.Task.Job.Number++
		job.Job = &rpc.JobBrief{User: user, Files: job.Job.Files}
		if report := r.await(r.begin(job), rpc.AttemptKilled, reason); !report.Declined {
			t.Errorf("the job of %s would come back", user)
		}
	}
}

func TestAnAccountIsSharedOnlyWhileItReachesNoGreaterKey(t *testing.T) {
	policy := userPolicy{own: "howdah", keysDir: t.TempDir()}
	for name, shared := range map[string]bool{
		"tasktracker-2.pem": true, "authority.crt": true, "authority.key": false, "jobtracker-1.pem": false, "user.pem": false,
	} {
		path := filepath.Join(policy.keysDir, name)
		must(t, os.WriteFile(path, nil, 0)) // its owner can change the mode
		if _, err := policy.accountOf(t.Context(), "ann"); (err == nil) != shared {
			t.Errorf("with %s: %v", name, err)
		}
		_, err := policy.accountOf(t.Context(), "howdah")
		must(t, err)
		must(t, os.Remove(path))
	}
}

func TestATrialTellsSharedPlacesFromOthers(t *testing.T) {
	r := newRig(t, 1)
	for dir, token := range map[string]string{"shared": "token", "stale": "token2"} {
		must(t, os.Mkdir(r.path(dir), 0o700))
		r.stage(dir+"/"+rpc.TrialQuestion, token)
	}
	trial := rpc.Trial{Token: "token", Answer: "answer", Dirs: []string{r.path("shared"), r.path("stale"), r.path("absent")}}
	result, err := r.answerTrial(t.Context(), rpc.Peer{Name: "ann"}, trial)
	if err != nil || len(result.Faults) != 2 || r.read("shared/answer") != "token" {
		t.Errorf("got %v, %v, and the answer %q", result, err, r.read("shared/answer"))
	}
	wantAll(t, strings.Join(result.Faults, "\n"), "something other than what you wrote", "not shared with its host")

	trial.Answer = "../answer"
	if _, err := r.answerTrial(t.Context(), rpc.Peer{Name: "ann"}, trial); rpc.CodeOf(err) != rpc.Refused {
		t.Errorf("an answer outside the directory: %v", err)
	}
}
