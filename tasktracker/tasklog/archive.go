package tasklog

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"howdah/rpc"
	"howdah/store"
)

// An Archive is a directory on shared storage that only a cluster's TaskTrackers
// can enter. It holds bundles, JOB/TRACKER.TOKEN.zip, with entries ATTEMPT/LOG.
//
// A tracker acts there as itself: a job's credentials end with the job, and its
// logs are wanted after that.
type Archive struct {
	files   store.FileSystem
	dir     string
	tracker string // the name of this one
	// account is its name on HDFS, once that is known.
	account atomic.Pointer[string]

	hurried chan struct{}

	mu sync.Mutex
	// failed and others wait to be archived.
	failed, others []rpc.AttemptID
	catalogues     map[catalogueKey]*catalogue
}

// NewArchive touches no storage.
func NewArchive(files store.FileSystem, dir, tracker string) *Archive {
	return &Archive{files: files, dir: dir, tracker: tracker, hurried: make(chan struct{}, 1), catalogues: map[catalogueKey]*catalogue{}}
}

func (ar *Archive) jobDir(id rpc.JobID) string { return store.Join(ar.dir, id.String()) }

func (ar *Archive) makeJobDir(id rpc.JobID) error {
	err := ar.checkPrivate()
	if errors.Is(err, fs.ErrNotExist) {
		err = ar.files.MkdirAll(store.Dir(ar.dir))
		if err == nil {
			err = ar.files.Mkdir(ar.dir, 0o700)
		}
		if err == nil || errors.Is(err, fs.ErrExist) {
			err = ar.checkPrivate()
		}
	}
	if err != nil {
		return err
	}
	return ar.files.MkdirAll(ar.jobDir(id))
}

// checkPrivate refuses a directory that a user was the first to make.
func (ar *Archive) checkPrivate() error {
	info, err := ar.files.Lstat(ar.dir)
	if err != nil || strings.HasPrefix(ar.dir, "s3") { // only a bucket's policy guards that
		return err
	}
	own, err := ar.owns(info)
	if err != nil {
		return err
	}
	if !own || !info.IsDir() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s must be a directory that is the TaskTrackers' own, with mode 700; remove it", ar.dir)
	}
	return nil
}

func (ar *Archive) owns(info fs.FileInfo) (bool, error) {
	const nobody = 65534 // what NFS makes of root
	if stat, local := info.Sys().(*syscall.Stat_t); local {
		return int(stat.Uid) == os.Geteuid() || os.Geteuid() == 0 && stat.Uid == nobody, nil
	}
	account, err := ar.remoteAccount()
	return store.DetailsOf(info).Owner == account, err
}

// remoteAccount makes a directory to see whose it is, since only the storage knows
// what account it takes this tracker's login for.
func (ar *Archive) remoteAccount() (string, error) {
	if known := ar.account.Load(); known != nil {
		return *known, nil
	}
	trial := ar.dir + "." + rand.Text()
	if err := ar.files.Mkdir(trial, 0o700); err != nil {
		return "", err
	}
	info, err := ar.files.Lstat(trial)
	if err := errors.Join(err, ar.files.RemoveDir(trial)); err != nil {
		return "", err
	}
	account := store.DetailsOf(info).Owner
	ar.account.Store(&account)
	return account, nil
}

// sweep removes the jobs that have had no new bundle within the retention. One
// tracker does so each hour, for all.
func (ar *Archive) sweep(now time.Time, retention time.Duration) error {
	mark := store.Join(ar.dir, "swept")
	if info, err := ar.files.Stat(mark); err == nil && now.Sub(info.ModTime()) < time.Hour || ar.checkPrivate() != nil {
		return nil
	}
	if ar.files.RemoveAll(mark) != nil || store.WriteFile(ar.files, mark, strings.NewReader("")) != nil {
		return nil //nolint:nilerr // another tracker is at it
	}
	recent := func(info fs.FileInfo) bool { return now.Sub(info.ModTime()) <= retention }
	jobs, err := ar.files.List(ar.dir)
	for _, job := range jobs {
		id, notJob := rpc.ParseJobID(job.Name())
		if notJob != nil || recent(job) {
			continue
		}
		// On S3, only files have times.
		if bundles, gone := ar.files.List(ar.jobDir(id)); gone == nil && !slices.ContainsFunc(bundles, recent) {
			err = errors.Join(err, ar.files.RemoveAll(ar.jobDir(id)))
		}
	}
	return err
}
