// Package commit makes a job's output appear whole, and once.
//
// Raft cannot stop a stalled task from waking at any time, even after another
// job has taken the same path. So a job creates and deletes only inside its own
// directory, which nothing but Setup can bring into being:
//
//	OUT/_temporary/TOKEN/_SUCCESS             moved to OUT last
//	OUT/_temporary/TOKEN/ATTEMPT/part-00000   moved to OUT if ATTEMPT won
//	OUT/_temporary/TOKEN/ATTEMPT.manifest     lists what ATTEMPT wrote
//
// On S3, where nothing can be moved, files wait as unfinished uploads instead.
//
// Setup, Publish and Abort can each be repeated after stopping at any point, and
// two tries of Publish or of Abort may run at once.
package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"howdah/rpc"
	"howdah/store"
)

const (
	temporaryName = "_temporary"
	successName   = "_SUCCESS"
)

var (
	// ErrOutputExists means that the output directory is not this job's to write.
	ErrOutputExists = errors.New("already exists")
	// ErrOutputRemoved means that someone deleted what the job had written.
	ErrOutputRemoved = errors.New("was removed while the job ran")
	// ErrUntidy means that the output is published, and only _temporary is in the way.
	ErrUntidy = errors.New("the output is complete, but its temporary files remain")
)

// An Output is one job's claim on an output directory.
type Output struct {
	Files store.FileSystem
	Dir   string
	Token string
	// Unmarked leaves _SUCCESS out.
	Unmarked bool
	// Receipt, if set, is the path of a file for Publish to make, in a directory
	// of the job's own outside Dir that lasts until the job has ended. It tells a
	// retry that the job has published. Without one a retry goes by what it finds
	// in Dir, and cannot tell if that was removed and filled by another job.
	Receipt string
	// Progress, if set, is called as a cleanup advances, one call at a time.
	Progress func()
}

func (o Output) temporary() string { return store.Join(o.Dir, temporaryName) }
func (o Output) own() string       { return store.Join(o.temporary(), o.Token) }
func (o Output) staged() string    { return store.Join(o.own(), successName) }

func (o Output) attemptDir(id rpc.AttemptID) string { return store.Join(o.own(), id.String()) }

// marker is where the staged _SUCCESS goes once all else is published.
func (o Output) marker() string {
	if o.Unmarked {
		return store.Join(o.own(), "_published")
	}
	return store.Join(o.Dir, successName)
}

// CheckFree fails unless a job could take dir for its output.
func CheckFree(files store.FileSystem, dir string) error {
	if _, err := files.Lstat(store.Join(dir, temporaryName)); err == nil {
		return fmt.Errorf("Output directory %s %w, with the work of a job that is running or was cut short; name another, or remove it once no job runs", dir, ErrOutputExists)
	}
	info, err := files.Lstat(dir)
	if err == nil && info.Mode().IsRegular() { // likely the last input, which is not to be removed
		return fmt.Errorf("Output directory %s %w, as a file; name a new directory for the output", dir, ErrOutputExists)
	} else if err == nil {
		return taken(dir)
	}
	for parent := dir; errors.Is(err, fs.ErrNotExist) && parent != store.Dir(parent); {
		parent = store.Dir(parent)
		err = files.CheckWritable(parent)
	}
	if err != nil {
		return fmt.Errorf("cannot create the output directory %s: %w", dir, err)
	}
	return nil
}

func taken(dir string) error {
	return fmt.Errorf("Output directory %s %w; remove it, or name another", dir, ErrOutputExists)
}

// Setup claims the directory. Of two jobs that do so at once, at most one succeeds.
func (o Output) Setup() error {
	if err := o.checkMedium(); err != nil {
		return err
	}
	// An earlier job's stalled cleanup may remove a directory while it is empty.
	if err := o.patiently(o.makeOwn); err != nil {
		return fmt.Errorf("cannot create the output directory: %w", err)
	}
	for dir, ours := range map[string]string{o.Dir: temporaryName, o.temporary(): o.Token} {
		entries, err := o.Files.List(dir)
		if err != nil {
			return err
		}
		if len(entries) != 1 || entries[0].Name() != ours {
			return errors.Join(taken(o.Dir), o.withdraw())
		}
	}
	if err := o.medium().stage(); err != nil {
		return err
	}
	return each([]string{o.own(), o.temporary(), o.Dir, store.Dir(o.Dir)}, o.Files.SyncDir)
}

func (o Output) makeOwn() error {
	// On S3, a directory that is only implied would vanish if no file came to it.
	if o.Unmarked {
		if err := o.Files.MkdirAll(o.Dir); err != nil {
			return err
		}
	}
	return o.Files.MkdirAll(o.own())
}

// Abort removes all that the job wrote and has not published, and the directory
// if that empties it.
func (o Output) Abort() error {
	if err := o.inTurn().withdraw(); err != nil {
		return err
	}
	return o.removeIfEmpty(o.Dir)
}

func (o Output) withdraw() error {
	if err := o.medium().withdraw(); err != nil {
		return err
	}
	return o.removeIfEmpty(o.temporary())
}

func (o Output) removeIfEmpty(dir string) error {
	err := o.Files.RemoveDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTEMPTY) {
		return nil
	}
	return err
}

// exist reports whether all the paths do, and looks them up in order.
func (o Output) exist(paths ...string) (bool, error) {
	for _, path := range paths {
		if _, err := o.Files.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}
