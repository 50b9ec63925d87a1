package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"howdah/store/journal/boltfile"
)

// inspect finds what would make Raft panic, and returns the members. It only
// reads: even to open a bbolt file for writing would change it.
func inspect(dir string) (group raft.Configuration, err error) {
	if err := checkFormat(dir); err != nil {
		return group, err
	}
	path := filepath.Join(dir, logFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return group, boltfile.Damaged(dir, errors.New("it has no "+logFile))
	}
	// The Machine's files too, or the log would be open by the time they are refused.
	databases, _ := fs.Glob(os.DirFS(dir), "*.db") // fails only on a bad pattern
	for _, name := range databases {
		if err := boltfile.Check(filepath.Join(dir, name)); err != nil {
			return group, err
		}
	}
	s, err := openToRead(dir)
	if err != nil {
		return group, err
	}
	defer s.Close()

	group, snapshotIndex, err := s.checkSnapshot()
	if err != nil {
		return group, boltfile.Damaged(filepath.Join(dir, snapshotDir), err)
	}
	if err := s.checkLog(snapshotIndex, &group); err != nil {
		return group, boltfile.Damaged(path, err)
	}
	return group, nil
}

func openToRead(dir string) (*Store, error) {
	options := boltfile.Options()
	options.ReadOnly = true
	return openFiles(dir, options, hclog.NewNullLogger()) // a refusal says it all
}

func checkFormat(dir string) error {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var version int
	if _, err := fmt.Sscanf(string(text), formatText, &version); err != nil {
		return boltfile.Damaged(path, errors.New("it names no format"))
	}
	if version != FormatVersion {
		return fmt.Errorf("%s is in format %d, and this howdah reads format %d; run the version of howdah that wrote it", dir, version, FormatVersion)
	}
	return nil
}

// checkSnapshot returns the members and the last index in the snapshot, if any.
func (s *Store) checkSnapshot() (raft.Configuration, uint64, error) {
	snapshots, err := s.snapshots.List() // which passes over one that it cannot read
	if err != nil {
		return raft.Configuration{}, 0, err
	}
	if len(snapshots) == 0 {
		if first, _ := s.logs.FirstIndex(); first > 1 { // an error is checkLog's to tell
			err = fmt.Errorf("it has no readable snapshot, and the log starts at entry %d", first)
		}
		return raft.Configuration{}, 0, err
	}
	latest, content, err := s.snapshots.Open(snapshots[0].ID) // verifies its checksum
	if err != nil {
		return raft.Configuration{}, 0, err
	}
	defer content.Close()
	// The checksum leaves out these numbers, but Raft names a snapshot after them.
	if !strings.HasPrefix(latest.ID, fmt.Sprintf("%d-%d-", latest.Term, latest.Index)) {
		err = fmt.Errorf("%s claims to end at entry %d of term %d", latest.ID, latest.Index, latest.Term)
	}
	return latest.Configuration, latest.Index, err
}

// checkLog reads the entries after a snapshot, and updates group from them.
func (s *Store) checkLog(snapshotIndex uint64, group *raft.Configuration) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // which is how Raft reports bad members
			err = fmt.Errorf("%v", cause)
		}
	}()
	last, err := s.logs.LastIndex()
	if err != nil {
		return err
	}
	if last == 0 && snapshotIndex == 0 && s.enrolment.Index == 0 {
		return errors.New("it has no entry")
	}
	for index := snapshotIndex + 1; index <= last; index++ {
		var entry raft.Log
		err := s.logs.GetLog(index, &entry)
		if err == nil && entry.Type == raft.LogCommand {
			_, err = unseal(&entry)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", index, err)
		}
		if entry.Type == raft.LogConfiguration {
			*group = raft.DecodeConfiguration(entry.Data)
		}
	}
	return nil
}
