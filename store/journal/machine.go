package journal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/hashicorp/raft"
)

// A Machine is the state that the log builds. Its methods are called one at a
// time. An error from Apply or Restore stops the Journal, because a replica that
// went on without an entry would differ from the others.
type Machine interface {
	// Apply takes in a committed entry. After a restart it sees again every entry
	// since the last snapshot.
	Apply(index uint64, entry []byte) error
	// Snapshot freezes the state. Entries wait for it, so it must be quick.
	Snapshot() (Snapshot, error)
	// Restore replaces the whole state with what a Snapshot saved.
	Restore(io.Reader) error
}

// A Snapshot is a frozen state, which is saved while later entries are applied.
type Snapshot interface {
	Save(io.Writer) error
	Release()
}

// A seal goes with each entry. It has the term that made the entry, and a
// checksum, since bbolt keeps none of its own.
func seal(term uint64, entry []byte) []byte {
	sealed := binary.BigEndian.AppendUint64(nil, term)
	return binary.BigEndian.AppendUint32(sealed, crc32.Update(crc32.ChecksumIEEE(sealed), crc32.IEEETable, entry))
}

// unseal returns the term that made an entry.
func unseal(log *raft.Log) (uint64, error) {
	var term uint64
	if _, err := binary.Decode(log.Extensions, binary.BigEndian, &term); err != nil || !bytes.Equal(log.Extensions, seal(term, log.Data)) {
		return 0, errors.New("its checksum is wrong")
	}
	return term, nil
}

// fsm adapts a Machine to Raft.
type fsm struct {
	machine Machine
	running context.Context
	fail    context.CancelCauseFunc
}

func (f *fsm) Apply(log *raft.Log) any {
	if f.running.Err() != nil {
		return context.Cause(f.running)
	}
	term, err := unseal(log)
	if err == nil && term != log.Term {
		return errDeposed
	}
	if err == nil {
		err = f.machine.Apply(log.Index, log.Data)
	}
	if err != nil {
		f.fail(fmt.Errorf("cannot apply entry %d of the Raft log: %w", log.Index, err))
	}
	return err
}

func (f *fsm) Snapshot() (raft.FSMSnapshot, error) {
	if f.running.Err() != nil {
		return nil, context.Cause(f.running) // entries may have been skipped since
	}
	snapshot, err := f.machine.Snapshot()
	return fsmSnapshot{snapshot}, err
}

func (f *fsm) Restore(from io.ReadCloser) error {
	err := f.machine.Restore(bufio.NewReader(from))
	if err != nil {
		f.fail(fmt.Errorf("cannot restore a snapshot: %w", err))
	}
	return err
}

type fsmSnapshot struct{ Snapshot }

// Persist leaves it to Raft to close or cancel the sink.
func (s fsmSnapshot) Persist(sink raft.SnapshotSink) error { return s.Save(sink) }
