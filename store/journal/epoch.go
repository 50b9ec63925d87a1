package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"howdah/rpc"
)

// Refound makes a store in a directory that has none, for a group that starts from
// a snapshot. This member has the only vote. The others get theirs as any member
// with no state does.
func Refound(dir string, o Options, snapshot Snapshot, last rpc.Position) (err error) {
	s, err := create(dir, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	group := groupOf(o.Members)
	for i, member := range o.Members {
		if member != o.Self {
			group.Servers[i].Suffrage = raft.Nonvoter
		}
	}
	epoch := newEpoch(o, time.Now(), last)
	_, transport := raft.NewInmemTransport("") // which is asked only to spell addresses
	sink, err := s.snapshots.Create(raft.SnapshotVersionMax, last.Index, epoch, group, last.Index, transport)
	if err != nil {
		return err
	}
	if err := snapshot.Save(sink); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	if err := errors.Join(sink.Close(), s.stable.SetUint64(termKey, epoch)); err != nil {
		return err
	}
	return s.settle(rpc.Enrolment{Epoch: epoch})
}

// newEpoch returns the first term of a refounded group. It is about the time in
// milliseconds, and so later than any term that a TaskTracker has seen, even since the
// snapshot was taken.
//
// No two members choose the same. If each were given a backup, they would otherwise
// take each other's logs for their own, and both lead in one term.
func newEpoch(o Options, now time.Time, last rpc.Position) uint64 {
	members := uint64(len(o.Members))
	earliest := max(uint64(now.UnixMilli()), last.Term)
	return (earliest/members+1)*members + uint64(slices.Index(o.Members, o.Self))
}

// An Ending is how a stopped member's log ends.
type Ending struct {
	Last rpc.Position
	// Voters names the members that have a vote there.
	Voters []string
}

// Replay gives a Machine all that a stopped member has stored, committed or not.
// It changes nothing in dir.
func Replay(dir string, machine Machine) (end Ending, err error) {
	group, err := inspect(dir)
	if err != nil {
		return end, err
	}
	for _, server := range group.Servers {
		if server.Suffrage == raft.Voter {
			end.Voters = append(end.Voters, string(server.ID))
		}
	}
	s, err := openToRead(dir)
	if err != nil {
		return end, err
	}
	defer s.Close()
	if end.Last, err = s.last(); err != nil {
		return end, err
	}
	running, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	replica := &fsm{machine, running, fail}
	index, err := s.restoreSnapshot(replica)
	for index++; err == nil && index <= end.Last.Index; index++ {
		var entry raft.Log
		if err = s.logs.GetLog(index, &entry); err == nil && entry.Type == raft.LogCommand {
			replica.Apply(&entry)
			err = context.Cause(running)
		}
	}
	if err != nil {
		return end, fmt.Errorf("cannot read %s: %w", dir, err)
	}
	return end, nil
}

// Supplant puts the store in next in the place of that in dir, which it moves to kept.
func Supplant(dir, next, kept string) error {
	if err := os.Rename(dir, kept); err != nil {
		return err
	}
	if err := os.Rename(next, dir); err != nil {
		return errors.Join(err, os.Rename(kept, dir))
	}
	return syncPaths(filepath.Dir(dir))
}

// restoreSnapshot returns the index at which the snapshot ends, or 0 if there is none.
func (s *Store) restoreSnapshot(replica *fsm) (uint64, error) {
	snapshots, err := s.snapshots.List()
	if err != nil || len(snapshots) == 0 {
		return 0, err
	}
	latest, content, err := s.snapshots.Open(snapshots[0].ID)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return latest.Index, replica.Restore(content)
}
