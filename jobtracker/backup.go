package jobtracker

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"howdah/rpc"
	"howdah/store/journal"
)

const (
	backupPageSize = 1 << 20
	// backupPatience is how long a backup that nobody reads may hold its snapshot.
	backupPatience = 30 * time.Second
)

var errBackupGone = errors.New("the backup was cut short by a change of leader, a long pause or another backup; take it again")

// backups hands out one backup at a time. It is written only as fast as it is read,
// so it takes no disk.
type backups struct {
	journal *journal.Journal
	replica *replica

	mu      sync.Mutex
	name    string
	content *io.PipeReader // nil before the first
	idle    *time.Timer
	// page is kept in case its reply is lost.
	page   []byte
	number int
}

func (b *backups) start(_ context.Context, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.content != nil && b.name == name {
		return nil
	}
	b.end()
	snapshot, err := b.replica.Snapshot()
	if err != nil {
		return err
	}
	content, to := io.Pipe()
	go func() {
		defer snapshot.Release()
		to.CloseWithError(b.journal.SaveBackup(to, snapshot))
	}()
	b.name, b.content, b.page, b.number = name, content, nil, 0
	b.idle = time.AfterFunc(backupPatience, func() { content.Close() })
	return nil
}

func (b *backups) read(page rpc.BackupPage) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.content == nil || page.Backup != b.name || page.Number != b.number && page.Number != b.number+1 {
		return nil, errBackupGone
	}
	if page.Number > b.number {
		b.idle.Reset(backupPatience)
		next, err := io.ReadAll(io.LimitReader(b.content, backupPageSize))
		if errors.Is(err, io.ErrClosedPipe) {
			err = errBackupGone
		}
		if err != nil {
			return nil, err
		}
		b.page, b.number = next, page.Number
	}
	return b.page, nil
}

func (b *backups) end() {
	if b.content != nil {
		b.idle.Stop()
		b.content.Close()
	}
}

// Close releases the snapshot, without which the history could not be closed.
func (b *backups) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end()
	return nil
}
