package tasktracker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"howdah/rpc"
)

// taskLogs is the directory of attempts' logs. A host's trackers may share it.
type taskLogs struct {
	dir       string
	retention time.Duration
}

func (l taskLogs) attemptDir(id rpc.AttemptID) string {
	return filepath.Join(l.dir, id.Task.Job.String(), id.String())
}

// startRetention makes a job's logs expire a full period from now.
func (l taskLogs) startRetention(id rpc.JobID) {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(l.dir, id.String()), now, now) // a job may have left none
}

// sweep removes the jobs' logs that are past their time, and nothing else.
func (l taskLogs) sweep(now time.Time) error {
	entries, err := os.ReadDir(l.dir)
	for _, entry := range entries {
		if _, notJob := rpc.ParseJobID(entry.Name()); notJob != nil {
			continue
		}
		if info, gone := entry.Info(); gone == nil && now.Sub(info.ModTime()) > l.retention {
			err = errors.Join(err, os.RemoveAll(filepath.Join(l.dir, entry.Name())))
		}
	}
	return err
}

func (t *Tracker) expireLogs(ctx context.Context) {
	const interval = 10 * time.Minute // well under the shortest retention
	for {
		t.mu.Lock()
		live := slices.Collect(maps.Keys(t.jobs))
		t.mu.Unlock()
		for _, id := range live {
			t.logs.startRetention(id)
		}
		if err := t.logs.sweep(time.Now()); err != nil {
			t.log.WithError(err).Warn("cannot remove old task logs")
		}
		if rpc.Pause(ctx, interval) != nil {
			return
		}
	}
}

var crashReport = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// explainExit says why a child ended without a word, from the end of its stderr.
func explainExit(end, logDir string) string {
	const searched, shown = 256 << 10, 2 << 10
	explanation := fmt.Sprintf("the task's process ended (%s)", end)
	tail := strings.TrimSpace(readTail(filepath.Join(logDir, rpc.StderrLog), searched))
	if tail == "" {
		return explanation
	}
	if crash := crashReport.FindStringIndex(tail); crash != nil {
		return explanation + ": " + tail[crash[0]:]
	}
	tail = tail[max(len(tail)-shown, 0):]
	before, lastLine := "", tail
	if i := strings.LastIndexByte(tail, '\n'); i >= 0 {
		before, lastLine = "\nits stderr before that:\n"+tail[:i], tail[i+1:]
	}
	return explanation + ": " + lastLine + before
}

// readTail returns what it can of a file's last bytes.
func readTail(path string, size int64) string {
	// A task could have replaced its log with a link to something it may not read.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-size, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(io.LimitReader(file, size))
	return string(tail)
}
