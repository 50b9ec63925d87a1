package tasktracker

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
	"howdah/tasktracker/account"
)

// A jobStorage is how the tracker and a job's children reach storage as its user.
// It connects on first use, and lasts until the job is purged.
type jobStorage struct {
	secrets rpc.Secrets
	files   *mount.Table
	err     error // why there are neither
}

func (t *Tracker) storageOf(brief rpc.JobBrief) (s jobStorage) {
	if s.secrets, s.err = mount.Confine(brief.Secrets, brief.User, t.conf); s.err == nil {
		s.files, s.err = mount.ForJob(s.secrets)
	}
	return s
}

// usersFiles opens mounted files with an account's rights. Other storage knows
// the user by their secrets.
type usersFiles struct {
	store.FileSystem
	account account.Account
}

func (u usersFiles) Open(path string, offset int64) (io.ReadCloser, error) {
	if root, _ := store.SplitRoot(path); root != "" || u.account.IsOwn() {
		return u.FileSystem.Open(path, offset)
	}
	file, err := u.account.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// leaveStorage closes a purged job's connections. If the job is over, what was
// staged and delegated for it goes first, as its client may not be there.
func (j *job) leaveStorage(over bool) (err error) {
	files := j.storage.files
	if files == nil {
		return nil
	}
	defer files.Close()
	if !over {
		return nil
	}
	if dir := j.Files.StagingDir; strings.Contains(path.Base(dir), "-"+j.id.String()+"-") {
		// A client that was quicker has cancelled the token.
		if err = j.account.Do(func() error { return files.RemoveAll(dir) }); errors.Is(err, fs.ErrPermission) && strings.HasPrefix(dir, "hdfs://") {
			err = nil
		}
	}
	return errors.Join(err, files.Revoke(context.Background(), j.Secrets))
}
