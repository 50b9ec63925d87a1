package access

import (
	"os"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/rpc"
)

// denialsPerMinute bounds what one caller, or all strangers, can have written.
const denialsPerMinute = 120

// An Audit is the record of who did what, and who was denied: a line of KEY=VALUE
// for each event, with any value that is not a plain word quoted.
type Audit struct {
	lines *logrus.Logger

	mu      sync.Mutex
	minute  time.Time
	denials map[rpc.Holder]int
}

// NewAudit returns an Audit that appends to the file at path. A line that cannot
// be written there goes to log.
func NewAudit(path string, log logrus.FieldLogger) *Audit {
	lines := logrus.New()
	lines.SetOutput(appender{path, log})
	lines.SetFormatter(&logrus.TextFormatter{DisableColors: true, TimestampFormat: "2006-01-02T15:04:05.000Z07:00"})
	return &Audit{lines: lines, denials: map[rpc.Holder]int{}}
}

// Record writes an event.
func (a *Audit) Record(event rpc.Event) {
	fields := logrus.Fields{}
	note := func(name, value string) {
		if value != "" {
			fields[name] = rpc.ClipStatus(value)
		}
	}
	note("who", event.Peer.Name)
	note("role", string(event.Peer.Role))
	note("via", event.Peer.Via)
	note("action", event.Action)
	note("subject", event.Subject)
	if event.From != nil {
		note("from", event.From.String())
	}
	if event.Err == nil {
		a.lines.WithFields(fields).Info("done")
		return
	}
	note("cause", event.Err.Error())
	if !rpc.IsDenied(event.Err) {
		a.lines.WithFields(fields).Info("failed")
		return
	}
	count := a.countDenial(event.Peer.Holder())
	if count == denialsPerMinute {
		note("note", "more denials of this caller within the minute are left out")
	}
	if count <= denialsPerMinute {
		a.lines.WithFields(fields).Warn("denied")
	}
}

func (a *Audit) countDenial(caller rpc.Holder) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.minute) > time.Minute {
		a.minute = time.Now()
		clear(a.denials)
	}
	a.denials[caller]++
	return a.denials[caller]
}

// An appender opens its file for each line, so that it may be rotated at any time.
type appender struct {
	path string
	log  logrus.FieldLogger
}

func (a appender) Write(line []byte) (int, error) {
	file, err := os.OpenFile(a.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.Write(line)
	}
	if err != nil {
		a.log.WithError(err).WithField("line", string(line)).Error("cannot write the audit log")
	}
	return len(line), nil
}
