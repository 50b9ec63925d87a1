package tasklog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

// A shelf finds the logs of one attempt by their names.
type shelf func(name string) (stretch, error)

// Read answers rpc.ServeTaskLog. own says that this tracker is the query's.
func (k *Keeper) Read(ctx context.Context, query rpc.LogQuery, own bool) (rpc.LogPage, error) {
	if err := query.Check(); err != nil {
		return rpc.LogPage{}, err
	}
	if !own {
		return k.readArchived(query, fmt.Sprintf("%[1]s is gone or silent, and no logs are archived: nothing was printed, "+
			"they have expired, or %[1]s died before it could archive them. What is on its disk can be read if it comes back.", query.Tracker))
	}
	k.mu.Lock()
	a := k.running[query.Attempt]
	k.mu.Unlock()
	if a != nil {
		return a.follow(ctx, query)
	}
	dir := k.attemptDir(query.Attempt)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return k.readArchived(query, fmt.Sprintf("No logs are kept: nothing was printed, or they have expired (%s).", conf.TaskLogRetention.Name))
	}
	return readPage(query.Logs, func(name string) (stretch, error) { return onDisk(filepath.Join(dir, name)) })
}

func (a *Attempt) follow(ctx context.Context, query rpc.LogQuery) (rpc.LogPage, error) {
	for patience := time.After(rpc.MaxPark); ; {
		page, more, err := a.read(query.Logs)
		if err != nil || !query.Park || !page.Running || !page.Empty() {
			return page, err
		}
		select {
		case <-more:
		case <-patience:
			return page, nil
		case <-ctx.Done():
			return page, nil
		}
	}
}

func (k *Keeper) readArchived(query rpc.LogQuery, whyNone string) (page rpc.LogPage, err error) {
	var logs shelf
	if k.Archive != nil {
		if logs, err = k.Archive.find(query.Attempt, query.Tracker); err != nil {
			whyNone += fmt.Sprintf(" The archive cannot be read: %v", err)
		}
	}
	if logs == nil {
		return rpc.LogPage{Logs: make([]rpc.LogPart, len(query.Logs)), Note: whyNone}, nil
	}
	page, err = readPage(query.Logs, logs)
	page.Note = "These logs are from the archive."
	return page, err
}

func readPage(wanted []rpc.LogPosition, logs shelf) (page rpc.LogPage, err error) {
	page.Logs = make([]rpc.LogPart, len(wanted))
	for i, position := range wanted {
		log, err := logs(position.Name)
		if err == nil {
			page.Logs[i], err = log.read(position.Offset)
		}
		if err != nil {
			return rpc.LogPage{}, fmt.Errorf("cannot read the attempt's %s: %w", position.Name, err)
		}
	}
	return page, nil
}

func (s stretch) read(offset int64) (rpc.LogPart, error) {
	if offset < 0 {
		offset += s.end
	}
	offset = min(max(offset, s.start), s.end)
	part := rpc.LogPart{Offset: offset, Size: s.end, Data: make([]byte, min(s.end-offset, rpc.LogPageSize))}
	if len(part.Data) == 0 {
		return part, nil
	}
	from, err := s.open(offset - s.start)
	if err != nil {
		return part, err
	}
	defer from.Close()
	_, err = io.ReadFull(from, part.Data)
	return part, err
}
