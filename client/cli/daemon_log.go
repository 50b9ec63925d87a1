package cli

import (
	"io"

	"github.com/sirupsen/logrus"

	"howdah/rpc"
)

const logTimeLayout = "2006-01-02T15:04:05.000Z07:00"

// newLogger returns a logger that writes plain key=value lines.
func newLogger(w io.Writer, level logrus.Level) *logrus.Logger {
	log := logrus.New()
	log.SetOutput(w)
	log.SetLevel(level)
	log.SetFormatter(&logrus.TextFormatter{DisableColors: true, TimestampFormat: logTimeLayout})
	log.AddHook(idFields{})
	return log
}

// idFields writes ids as users know them, and gives a line about an attempt its job.
type idFields struct{}

func (idFields) Levels() []logrus.Level { return logrus.AllLevels }

func (idFields) Fire(line *logrus.Entry) error {
	if id, ok := line.Data["attempt"].(rpc.AttemptID); ok {
		line.Data["attempt"], line.Data["job"] = id.String(), id.Task.Job
	}
	if id, ok := line.Data["job"].(rpc.JobID); ok {
		line.Data["job"] = id.String()
	}
	return nil
}
