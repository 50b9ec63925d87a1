package jobtracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
	"howdah/store/journal"
	"howdah/store/journal/history"
)

// A Revival says what a restored or recovered cluster starts with.
type Revival struct {
	// Jobs counts those in the history.
	Jobs int
	// WrittenOff has those among them that were unfinished.
	WrittenOff []rpc.JobID
	// Kept is where a recovery has put the state that it started from.
	Kept string
}

// recoveringSuffix marks the state that a recovery is making.
const recoveringSuffix = ".recovering"

// checkNoRecoveryCut keeps a JobTracker from starting empty after a crash between
// the two renames that end a recovery.
func checkNoRecoveryCut(dir string) error {
	if next := dir + recoveringSuffix; !journal.HasState(dir) && journal.HasState(next) {
		return fmt.Errorf("a recovery was cut short; move %s.before-* back to %[1]s and recover again, or remove %s to start with no state", dir, next)
	}
	return nil
}

// A patient is a stopped JobTracker whose state is to be made anew.
type patient struct {
	dir     string
	options journal.Options
	// others has what the JobTrackers that run remember.
	others []rpc.Memory
}

func examine(ctx context.Context, c *conf.Config, name string, log logrus.FieldLogger) (*patient, error) {
	self, members, err := findSelf(c, name)
	if err != nil {
		return nil, err
	}
	keys, err := rpc.LoadDaemonCredentials(conf.KeysDir.Get(c), rpc.Holder{Role: rpc.RoleJobTracker, Name: name})
	if err != nil {
		return nil, fmt.Errorf("this must be run on the host of %s, with HOWDAH_CONF_DIR naming its directory: %w", name, err)
	}
	p := &patient{dir: filepath.Join(conf.StateDir.Get(c), name), options: journal.Options{Self: self, Members: members, Log: log}}
	p.others, _ = journal.Survey(ctx, p.options, keys)
	return p, nil
}

// CheckBackup says why a file could not be restored, if it could not.
func CheckBackup(file *os.File) error {
	_, err := journal.ReadBackup(file)
	return err
}

// Restore gives a stopped JobTracker that has no state that of a backup. Once it is
// started it leads, and fills the other JobTrackers.
func Restore(ctx context.Context, c *conf.Config, name string, file *os.File, log logrus.FieldLogger) (Revival, error) {
	backup, err := journal.ReadBackup(file)
	if err != nil {
		return Revival{}, err
	}
	p, err := examine(ctx, c, name, log)
	if err != nil {
		return Revival{}, err
	}
	if journal.HasState(p.dir) {
		return Revival{}, fmt.Errorf("%s has state, which a restore would destroy; stop the cluster and move %s away first", name, p.dir)
	}
	for _, other := range p.others {
		if !other.Blank {
			return Revival{}, fmt.Errorf("%s is running and has state, which may be newer than the backup; see `howdah admin recover --help`, or stop it and move its state away", other.Name)
		}
	}
	cause := "it was unfinished in the backup of " + backup.Taken.Format(time.RFC3339) + ", from which the cluster was restored"
	return p.revive(p.dir, cause, func(r *replica) (rpc.Position, error) { return backup.Last, r.Restore(backup) })
}

// Recover lets a stopped JobTracker go on from its own state, when too many others
// have lost theirs for there to be a quorum again.
func Recover(ctx context.Context, c *conf.Config, name string, acceptLoss bool, log logrus.FieldLogger) (Revival, error) {
	p, err := examine(ctx, c, name, log)
	if err != nil {
		return Revival{}, err
	}
	if !journal.HasState(p.dir) {
		return Revival{}, cmp.Or(checkNoRecoveryCut(p.dir),
			fmt.Errorf("%s has no state in %s; recover a JobTracker that has, or restore a backup", name, p.dir))
	}
	next := p.dir + recoveringSuffix
	if err := os.RemoveAll(next); err != nil { // which an earlier try may have left
		return Revival{}, err
	}
	revival, err := p.revive(next, "it was unfinished when the cluster lost its quorum", func(r *replica) (rpc.Position, error) {
		end, err := journal.Replay(p.dir, r)
		return end.Last, cmp.Or(err, p.checkRecovery(end, acceptLoss))
	})
	if err != nil {
		return revival, err
	}
	revival.Kept = p.dir + ".before-" + time.Now().UTC().Format("20060102T150405.000")
	return revival, journal.Supplant(p.dir, next, revival.Kept)
}

// checkRecovery counts the votes that the log gives. The configured list may have
// JobTrackers that have yet to get one, or that were removed.
func (p *patient) checkRecovery(end journal.Ending, acceptLoss bool) error {
	name, last := p.options.Self.Name, end.Last
	lost := slices.DeleteFunc(slices.Clone(end.Voters), func(voter string) bool { return voter == name })
	var later string
	for _, other := range p.others {
		if other.Leader != "" {
			return fmt.Errorf("the cluster has a leader, at %s, and needs no recovery; start %s", other.Leader, name)
		}
		if cmp.Or(cmp.Compare(other.Last.Term, last.Term), cmp.Compare(other.Last.Index, last.Index)) > 0 {
			later, last = other.Name, other.Last
		}
		lost = slices.DeleteFunc(lost, func(voter string) bool { return voter == other.Name && !other.Blank })
	}
	switch voters := len(end.Voters); {
	case len(p.options.Members) > 1 && voters-len(lost) > voters/2:
		return fmt.Errorf("%d of the %d JobTrackers with a vote have their state, which is a quorum; start %s", voters-len(lost), voters, name)
	case later != "":
		return fmt.Errorf("%s has a later log than %s; stop it, and recover that one instead", later, name)
	case !acceptLoss:
		return fmt.Errorf("recovery fails the unfinished jobs, and loses whatever only other JobTrackers had (silent or empty: %s); start any that still have their state or, if none has, repeat this with --accept-loss",
			cmp.Or(strings.Join(lost, ", "), "none"))
	}
	return nil
}

// revive makes a store in dir, from what fill puts into a replica.
func (p *patient) revive(dir, cause string, fill func(*replica) (rpc.Position, error)) (revival Revival, err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return revival, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "reviving-")
	if err != nil {
		return revival, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	retired, err := history.OpenScratch(filepath.Join(scratch, historyFile))
	if err != nil {
		return revival, err
	}
	defer func() { err = errors.Join(err, retired.Close()) }()

	r := newReplica(retired, func(rpc.Revocations) {}) // the daemon learns them from the snapshot
	last, err := fill(r)
	if err != nil {
		return revival, err
	}
	for _, job := range r.state.LiveJobs() {
		revival.WrittenOff = append(revival.WrittenOff, job.Spec.ID)
	}
	var entry []byte
	for _, command := range r.state.Revival(time.Now(), cause) {
		entry = append(entry, state.EncodeCommand(command)...)
	}
	last.Index++
	if err := r.Apply(last.Index, entry); err != nil {
		return revival, err
	}
	jobs, err := retired.Jobs()
	if err != nil {
		return revival, err
	}
	revival.Jobs = len(jobs)
	snapshot, err := r.Snapshot()
	if err != nil {
		return revival, err
	}
	defer snapshot.Release()
	return revival, journal.Refound(dir, p.options, snapshot, last)
}
