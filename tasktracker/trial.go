package tasktracker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// answerTrial has one trial under way for each user, however long storage hangs.
func (t *Tracker) answerTrial(ctx context.Context, caller rpc.Peer, trial rpc.Trial) (rpc.TrialResult, error) {
	if len(trial.Dirs) > rpc.MaxTrialDirs || !isPlainName(trial.Answer) {
		return rpc.TrialResult{}, rpc.Errorf(rpc.Refused, "a trial has at most %d directories, and a plain name for its answer", rpc.MaxTrialDirs)
	}
	if _, busy := t.trials.LoadOrStore(caller.Name, true); busy {
		return rpc.TrialResult{Faults: []string{"an earlier check of yours has not ended; if that lasts, look for a mount that hangs"}}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rpc.TrialPatience)
	defer cancel()
	done := make(chan rpc.TrialResult, 1)
	go func() {
		result := t.runTrial(ctx, caller.Name, trial)
		t.trials.Delete(caller.Name)
		done <- result
	}()
	select {
	case result := <-done:
		return result, nil
	case <-ctx.Done():
		return rpc.TrialResult{Faults: []string{fmt.Sprintf("storage has not answered it in %v; look for a mount that hangs, or a server that it cannot reach", rpc.TrialPatience)}}, nil
	}
}

func isPlainName(name string) bool { return filepath.IsLocal(name) && name == filepath.Base(name) }

func (t *Tracker) runTrial(ctx context.Context, user string, trial rpc.Trial) (result rpc.TrialResult) {
	as, err := t.admit(ctx, user)
	if err != nil {
		return rpc.TrialResult{Declined: err.Error()}
	}
	note := func(err error) {
		if err != nil {
			result.Faults = append(result.Faults, err.Error())
		}
	}
	if result.Account = t.users.own; !as.IsOwn() {
		result.Account = user
	}
	storage := t.storageOf(rpc.JobBrief{User: user, Secrets: trial.Secrets})
	if note(storage.err); storage.err != nil {
		return result
	}
	defer storage.files.Close()
	for _, dir := range trial.Dirs {
		if err := as.Do(func() error { return tryDir(usersFiles{storage.files, as}, dir, trial) }); err != nil {
			note(fmt.Errorf("%s: %w; %s", store.Dir(dir), err, remedyFor(err, dir, user, result.Account)))
		}
	}
	return result
}

func tryDir(files store.FileSystem, dir string, trial rpc.Trial) error {
	question, err := files.Open(store.Join(dir, rpc.TrialQuestion), 0)
	if err != nil {
		return fmt.Errorf("it cannot read what you wrote there (%w)", withoutPath(err))
	}
	defer question.Close()
	token, err := io.ReadAll(io.LimitReader(question, int64(len(trial.Token))+1))
	if err != nil {
		return fmt.Errorf("it cannot read what you wrote there (%w)", withoutPath(err))
	}
	if string(token) != trial.Token {
		return errors.New("it reads something other than what you wrote there")
	}
	if err := store.WriteFile(files, store.Join(dir, trial.Answer), strings.NewReader(trial.Token)); err != nil {
		return fmt.Errorf("it cannot write there (%w)", withoutPath(err))
	}
	return nil
}

// withoutPath drops the name of a trial's file, which means nothing to the user.
func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

func remedyFor(err error, dir, user, account string) string {
	switch mounted := filepath.IsAbs(dir); {
	case !mounted:
		return "see that its host reaches that server, by the name that yours does"
	case errors.Is(err, fs.ErrNotExist):
		return "the place is not shared with its host, so mount the same file system at the same path on both"
	case !errors.Is(err, fs.ErrPermission):
		return "mend the mount on its host"
	case account != user:
		return fmt.Sprintf("it runs your tasks as %s, so set %s to a group that has both of you", account, conf.StagingGroup.Name)
	}
	return fmt.Sprintf("see that %s has the same user id on its host as on yours, and may pass through the directories above", user)
}
