package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"github.com/sirupsen/logrus"
	"go.etcd.io/bbolt"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/journal/boltfile"
)

// FormatVersion covers all that is in a JobTracker's directory: this package's
// files, what the entries and snapshots say, and the history.
const FormatVersion = 1

const (
	formatFile = "FORMAT"
	formatText = "howdah jobtracker state, format %d\n"
	// pendingFile becomes formatFile once the store belongs to a group. It tells
	// a store that never did from one that has lost a file.
	pendingFile = "FORMAT.pending"
	logFile     = "raft.db"
	snapshotDir = "snapshots" // named by Raft

	cachedEntries = 512
)

// Keys in Raft's stable store. The first is Raft's own.
var termKey, epochKey, admittedKey = []byte("CurrentTerm"), []byte("Epoch"), []byte("Admitted")

// A Store is one member's log and snapshots. While it is open, no other process
// can open its directory.
type Store struct {
	logs      raft.LogStore
	stable    raft.StableStore
	snapshots raft.SnapshotStore
	bolt      *raftboltdb.BoltStore

	dir string
	// blank is true until the store belongs to a group. enrolment is fixed from then.
	blank     atomic.Bool
	enrolment rpc.Enrolment
}

// OpenStore opens the store in dir, or makes a blank one if dir is new or empty.
// It refuses a store that is locked, damaged, in another format or made for
// another address, and leaves that as it was.
func OpenStore(dir string, o Options) (*Store, error) {
	if !HasState(dir) {
		s, err := create(dir, o)
		if err != nil || len(o.Members) > 1 {
			return s, err
		}
		// There is nobody to ask whether the group exists already.
		if err = s.bootstrap(o); err == nil {
			err = s.settle(rpc.Enrolment{})
		}
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("cannot make a store in %s: %w", dir, err)
		}
		return s, nil
	}
	group, err := inspect(dir)
	if err != nil {
		return nil, err
	}
	if self, listed := find(group, o.Self.Name); listed && string(self.Address) != o.Self.Address {
		return nil, fmt.Errorf("%s belongs to %s at %s, but %s puts it at %s; set that back, and see docs/operations.md for how to change the JobTrackers",
			dir, self.ID, self.Address, conf.JobTrackerAddresses.Name, o.Self.Address)
	}
	s, err := openFiles(dir, boltfile.Options(), newRaftLogger(o.Log))
	if err == nil {
		sweep(filepath.Join(dir, snapshotDir), o.Log)
	}
	return s, err
}

// HasState reports whether dir has, or may have, a store that belongs to a group.
func HasState(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, formatFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// sweep removes the snapshots that a crash left half written. Raft never would.
func sweep(snapshots string, log logrus.FieldLogger) {
	entries, err := os.ReadDir(snapshots)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tmp" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(snapshots, entry.Name())))
		}
	}
	if err != nil {
		log.WithError(err).Warn("cannot remove an unfinished snapshot")
	}
}

func openFiles(dir string, options *bbolt.Options, log hclog.Logger) (*Store, error) {
	path := filepath.Join(dir, logFile)
	bolt, err := raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: options, MsgpackUseNewTimeFormat: true})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	s := &Store{dir: dir, bolt: bolt, stable: bolt}
	s.enrolment = rpc.Enrolment{Epoch: s.number(epochKey), Index: s.number(admittedKey)}
	if s.logs, err = raft.NewLogCache(cachedEntries, bolt); err == nil {
		// An older snapshot would be of no use, as the log after it is gone.
		s.snapshots, err = raft.NewFileSnapshotStoreWithLogger(dir, 1, log)
	}
	if err != nil {
		bolt.Close()
		return nil, fmt.Errorf("cannot open %s: %w", dir, err)
	}
	return s, nil
}

// Close releases the store, after its Journal has been closed.
func (s *Store) Close() error { return s.bolt.Close() }

// number returns a value in the stable store, or 0 if it has none.
func (s *Store) number(key []byte) uint64 {
	value, _ := s.stable.GetUint64(key) // the file has been checked, so the key is absent
	return value
}

// last returns the end of the log, which may lie in the snapshot.
func (s *Store) last() (last rpc.Position, err error) {
	snapshots, err := s.snapshots.List()
	if err != nil {
		return last, err
	}
	if len(snapshots) > 0 {
		last = rpc.Position{Term: snapshots[0].Term, Index: snapshots[0].Index}
	}
	index, err := s.logs.LastIndex()
	if err != nil || index <= last.Index {
		return last, err
	}
	var entry raft.Log
	err = s.logs.GetLog(index, &entry)
	return rpc.Position{Term: entry.Term, Index: index}, err
}

// create makes a blank store in a directory that has no formatFile.
func create(dir string, o Options) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the state directory: %w", err)
	}
	if err := claim(dir); err != nil {
		return nil, err
	}
	s, err := openFiles(dir, boltfile.Options(), newRaftLogger(o.Log))
	if err == nil {
		s.blank.Store(true)
	}
	return s, err
}

// settle records that a blank store now belongs to a group.
func (s *Store) settle(a rpc.Enrolment) error {
	if err := errors.Join(s.stable.SetUint64(epochKey, a.Epoch), s.stable.SetUint64(admittedKey, a.Index)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(s.dir, pendingFile), filepath.Join(s.dir, formatFile)); err != nil {
		return err
	}
	if err := syncPaths(s.dir, filepath.Dir(s.dir)); err != nil {
		return err
	}
	s.enrolment = a
	s.blank.Store(false)
	return nil
}

// claim leaves a pendingFile and no log in dir, unless dir holds something that
// might matter.
func claim(dir string) error {
	pending := filepath.Join(dir, pendingFile)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(pending); err == nil {
		// No other member has counted on these files. But their daemon may be running.
		log := filepath.Join(dir, logFile)
		if err := boltfile.Check(log); errors.Is(err, boltfile.ErrLocked) {
			return err
		}
		if err := errors.Join(os.RemoveAll(log), os.RemoveAll(filepath.Join(dir, snapshotDir))); err != nil {
			return err
		}
	} else if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != "lost+found" }) {
		return boltfile.Damaged(dir, errors.New("it has files, but none named "+formatFile))
	}
	if err := os.WriteFile(pending, fmt.Appendf(nil, formatText, FormatVersion), boltfile.Mode); err != nil {
		return err
	}
	return syncPaths(pending, dir)
}

// bootstrap writes the first entry, for a group of one.
func (s *Store) bootstrap(o Options) error {
	return raft.BootstrapCluster(raftConfig(o), s.logs, s.stable, s.snapshots, nil, groupOf(o.Members))
}

func syncPaths(paths ...string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
