package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"

	"howdah/rpc"
)

// Refound makes a store in a directory that has none, for a group that starts from
// a snapshot. This member has the only vote. The others get theirs as any member
// with no state does.
//
// The group begins a new epoch, whose first term is the time in seconds. So its terms
// are later than any that a TaskTracker has seen, even since the snapshot was taken.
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
	epoch := max(uint64(time.Now().Unix()), last.Term+1)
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

// Replay gives a Machine all that a stopped member has stored, committed or not,
// and returns the end of its log. It changes nothing in dir.
func Replay(dir string, machine Machine) (last rpc.Position, err error) {
	if _, err := inspect(dir); err != nil {
		return last, err
	}
	s, err := openToRead(dir)
	if err != nil {
		return last, err
	}
	defer s.Close()
	if last, err = s.last(); err != nil {
		return last, err
	}
	running, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	replica := &fsm{machine, running, fail}
	index, err := s.restoreSnapshot(replica)
	for index++; err == nil && index <= last.Index; index++ {
		var entry raft.Log
		if err = s.logs.GetLog(index, &entry); err == nil && entry.Type == raft.LogCommand {
			replica.Apply(&entry)
			err = context.Cause(running)
		}
	}
	if err != nil {
		return last, fmt.Errorf("cannot read %s: %w", dir, err)
	}
	return last, nil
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
