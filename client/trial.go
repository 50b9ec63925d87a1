package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
)

// A Trial proves that TaskTrackers share directories with this user: each reads
// a token that the user wrote there, and the user reads each one's answer.
type Trial struct {
	files   *mount.Table
	request rpc.Trial
}

// BeginTrial leaves a question in the staging directory, and in some others.
func (c *Client) BeginTrial(ctx context.Context, others []string) (_ *Trial, err error) {
	t := &Trial{files: mount.New(c.Site), request: rpc.Trial{Token: rand.Text()}}
	defer func() {
		if err != nil {
			err = errors.Join(err, t.End(ctx))
		}
	}()
	// The underscore hides it from a job that reads the directory meanwhile.
	name := "_howdah-check-" + t.request.Token
	if err := c.makeStagingDir(t.files, store.Join(c.StagingDir, name)); err != nil {
		return nil, fmt.Errorf("you cannot stage a job: %w", err)
	}
	t.request.Dirs = []string{store.Join(c.StagingDir, name)}
	for _, other := range others {
		if err := c.makePrivateDir(t.files, store.Join(other, name)); err != nil {
			return nil, fmt.Errorf("%w; name a directory in which you can write", err)
		}
		t.request.Dirs = append(t.request.Dirs, store.Join(other, name))
	}
	for _, dir := range t.request.Dirs {
		if err := c.writeStaged(t.files, store.Join(dir, rpc.TrialQuestion), strings.NewReader(t.request.Token)); err != nil {
			return nil, err
		}
	}
	t.request.Secrets, err = t.files.Delegate(ctx, t.request.Dirs)
	return t, err
}

// Ask puts the trial to one tracker. It is safe for concurrent use.
func (t *Trial) Ask(ctx context.Context, name string, tracker rpc.Caller) (rpc.TrialResult, error) {
	request := t.request
	request.Answer = name
	result, err := rpc.CheckTracker.Call(ctx, tracker, request)
	if err != nil || result.Declined != "" || len(result.Faults) > 0 {
		return result, err
	}
	for _, dir := range request.Dirs {
		if err := t.checkAnswer(store.Join(dir, name)); errors.Is(err, fs.ErrPermission) {
			result.Faults = append(result.Faults, fmt.Sprintf("%s: you may not read what it wrote there; start it with a umask of 022 or 002", store.Dir(dir)))
		} else if err != nil {
			result.Faults = append(result.Faults, fmt.Sprintf("%s: what it wrote there has not reached you (%v); share the place itself, and not a copy", store.Dir(dir), err))
		}
	}
	return result, nil
}

func (t *Trial) checkAnswer(path string) error {
	file, err := t.files.Open(path, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	answer, err := io.ReadAll(io.LimitReader(file, int64(len(t.request.Token))))
	if err == nil && string(answer) != t.request.Token {
		return errors.New("the content differs")
	}
	return err
}

// End removes all that the trial made.
func (t *Trial) End(ctx context.Context) (err error) {
	for _, dir := range t.request.Dirs {
		err = errors.Join(err, t.files.RemoveAll(dir))
	}
	return errors.Join(err, t.files.Revoke(context.WithoutCancel(ctx), t.request.Secrets), t.files.Close())
}
