package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"howdah/rpc"
)

// A backup is these two lines, what a Snapshot saved, and the SHA-256 of all that.
const (
	backupText = "howdah backup, format %d\n"
	originText = "taken at %s by entry %d of term %d\n"
)

// SaveBackup writes a backup of a Snapshot that this member's Machine has taken.
func (j *Journal) SaveBackup(to io.Writer, snapshot Snapshot) error {
	hash := sha256.New()
	content := bufio.NewWriter(io.MultiWriter(to, hash))
	fmt.Fprintf(content, backupText+originText, FormatVersion, time.Now().UTC().Format(time.RFC3339), j.raft.LastIndex(), j.raft.CurrentTerm())
	if err := errors.Join(snapshot.Save(content), content.Flush()); err != nil {
		return err
	}
	_, err := to.Write(hash.Sum(nil))
	return err
}

// A Backup is a file that has been found whole.
type Backup struct {
	Taken time.Time
	// Last is a place in the log that the backup does not go beyond.
	Last rpc.Position
	// Reader has what the Snapshot saved.
	io.Reader
}

// ReadBackup checks all of a file, and returns its content.
func ReadBackup(file *os.File) (*Backup, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := max(info.Size()-sha256.Size, 0)
	content := bufio.NewReader(io.NewSectionReader(file, 0, size))
	var version int
	if _, err := fmt.Fscanf(io.NewSectionReader(file, 0, int64(2*len(backupText))), backupText, &version); err != nil {
		return nil, fmt.Errorf("%s is not a file that `howdah admin backup` wrote", file.Name())
	}
	if version != FormatVersion {
		return nil, fmt.Errorf("%s is in format %d, and this howdah reads format %d; use the version of howdah that wrote it", file.Name(), version, FormatVersion)
	}

	hash, sum := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(hash, io.NewSectionReader(file, 0, size)); err != nil {
		return nil, err
	}
	if _, err := file.ReadAt(sum, size); err != nil || !bytes.Equal(sum, hash.Sum(nil)) {
		return nil, fmt.Errorf("%s is damaged or cut short: its checksum is wrong; use another copy", file.Name())
	}
	var taken string
	b := &Backup{Reader: content}
	if _, err = fmt.Fscanf(content, backupText+originText, &version, &taken, &b.Last.Index, &b.Last.Term); err == nil {
		b.Taken, err = time.Parse(time.RFC3339, taken)
	}
	return b, err
}
