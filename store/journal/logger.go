package journal

import (
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	"github.com/sirupsen/logrus"
)

// repeatInterval is how often one message of Raft's may be a warning. Raft
// repeats itself several times a second while a member is down.
const repeatInterval = time.Minute

// raftLogs passes Raft's messages to logrus. Only its errors are above the debug
// level: it warns of every election, and the JobTracker tells of those itself.
type raftLogs struct {
	log logrus.FieldLogger

	mu     sync.Mutex
	warned map[string]time.Time
}

func newRaftLogger(log logrus.FieldLogger) hclog.Logger {
	logger := hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard, Level: hclog.Off})
	logger.RegisterSink(&raftLogs{log: log, warned: map[string]time.Time{}})
	return logger
}

// Accept implements hclog.SinkAdapter.
func (r *raftLogs) Accept(_ string, level hclog.Level, message string, pairs ...any) {
	if level < hclog.Info {
		return
	}
	fields := logrus.Fields{}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		fields[fmt.Sprint(pairs[0])] = pairs[1]
	}
	cause, _ := fields["error"].(error)
	routine := errors.Is(cause, net.ErrClosed) || errors.Is(cause, raft.ErrLogNotFound) // a stop; a snapshot to send
	if entry := r.log.WithFields(fields); level >= hclog.Error && !routine && r.due(message) {
		entry.Warn("raft: ", message)
	} else {
		entry.Debug("raft: ", message)
	}
}

func (r *raftLogs) due(message string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.warned[message]) < repeatInterval {
		return false
	}
	r.warned[message] = time.Now()
	return true
}
