package tasktracker

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/mount"
	"howdah/tasktracker/tasklog"
)

// openArchive returns nil if there is to be none. Clusters may share a staging
// directory, so each names its archive after its certificate authority.
func openArchive(c *conf.Config, tracker string) (*tasklog.Archive, error) {
	if !conf.TaskLogArchive.Get(c) {
		return nil, nil
	}
	staging, err := conf.StagingDir.URI(c)
	if err == nil {
		staging, err = store.Resolve(c, staging)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; correct %s", err, conf.StagingDir.Name)
	}
	keys, err := rpc.LoadCredentials(conf.KeysDir.Get(c), tracker)
	if err != nil {
		return nil, err
	}
	return tasklog.NewArchive(mount.New(c), store.Join(staging, ".logs-"+keys.Cluster()), tracker), nil
}

func (t *Tracker) serveLog(ctx context.Context, _ rpc.Peer, query rpc.LogQuery) (rpc.LogPage, error) {
	return t.logs.Read(ctx, query, query.Tracker == t.keys.Self().Name)
}

func (t *Tracker) liveJobs() []rpc.JobID {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.jobs))
}

// endLogs gives an attempt's syslog its last line.
func (a *attempt) endLogs(end outcome) {
	state, event := rpc.AttemptSucceeded, "succeeded"
	if a.ctx.Err() != nil {
		state, event = rpc.AttemptKilled, "was killed"
	} else if end.Failure != "" {
		state, event = rpc.AttemptFailed, "failed: "+end.Failure
	}
	a.logs.Note(event)
	a.logs.End(state)
}

// crashReportSize holds the stacks of many goroutines.
const crashReportSize = 256 << 10

var crashReport = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// explainExit says why a child ended without a word, from the end of its stderr.
func explainExit(end, tail string) string {
	const shown = 2 << 10
	explanation := fmt.Sprintf("the task's process ended (%s)", end)
	if tail = strings.TrimSpace(tail); tail == "" {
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
