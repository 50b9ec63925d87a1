package streaming

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

const (
	// longestStderrLine is where a line that goes on is taken as ended.
	longestStderrLine = 64 << 10
	tailSize          = 4 << 10
)

// A stderr takes counters and status from what a command says. It passes the rest
// to the attempt's log, and keeps the end of it.
type stderr struct {
	task                        *child.Task
	heard                       bool // counters count
	counterPrefix, statusPrefix string
	nameSize, groupSize         int

	log  io.Writer
	tail []byte
}

func newStderr(task *child.Task, heard bool) *stderr {
	prefix := conf.ReporterPrefix.Get(task.Conf)
	return &stderr{
		task: task, heard: heard, log: os.Stderr,
		counterPrefix: prefix + "counter:", statusPrefix: prefix + "status:",
		nameSize: conf.CounterNameSize.Get(task.Conf), groupSize: conf.CounterGroupSize.Get(task.Conf),
	}
}

// read acts on each line as soon as it has come, which a text.Reader does not.
func (s *stderr) read(from io.Reader) error {
	buffer, held := make([]byte, longestStderrLine), 0
	for {
		n, err := from.Read(buffer[held:])
		said := buffer[:held+n]
		whole := held + bytes.LastIndexAny(said[held:], "\r\n") + 1
		if whole == held {
			whole = 0
		}
		if err != nil || whole == 0 && len(said) == len(buffer) {
			whole = len(said)
		}
		if err := s.take(borrow(said[:whole])); err != nil {
			return err
		}
		held = copy(buffer, said[whole:])
		if errors.Is(err, io.EOF) || errors.Is(err, errStillWriting) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *stderr) take(lines string) error {
	start := len(s.tail)
	for lines != "" {
		end := strings.IndexAny(lines, "\r\n") + 1
		if end == 0 {
			end = len(lines)
		} else if strings.HasPrefix(lines[end-1:], "\r\n") {
			end++
		}
		reported, err := s.report(lines[:end])
		if err != nil {
			return err
		}
		if !reported {
			s.tail = append(s.tail, lines[:end]...)
		}
		lines = lines[end:]
	}
	if len(s.tail) > start {
		_, _ = s.log.Write(s.tail[start:]) // a log that is full is no reason to fail
	}
	if excess := len(s.tail) - tailSize; excess > 0 {
		s.tail = s.tail[:copy(s.tail, s.tail[excess:])]
	}
	return nil
}

// report acts on a line that is a well-formed counter or status.
func (s *stderr) report(line string) (reported bool, err error) {
	if status, ok := strings.CutPrefix(line, s.statusPrefix); ok {
		s.task.SetStatus(strings.TrimSpace(status))
		return true, nil
	}
	counter, ok := strings.CutPrefix(line, s.counterPrefix)
	if !ok {
		return false, nil
	}
	group, counter, _ := strings.Cut(strings.TrimRight(strings.TrimSpace(counter), ","), ",")
	name, amount, _ := strings.Cut(counter, ",")
	n, malformed := strconv.ParseInt(amount, 10, 64)
	if malformed == nil && s.heard {
		err = s.task.Count(shorten(group, s.groupSize), shorten(name, s.nameSize), n)
	}
	return malformed == nil, err
}

// shorten cuts a name of more than limit characters to one less, as Hadoop does.
func shorten(name string, limit int) string {
	if len(name) > limit && utf8.RuneCountInString(name) > limit {
		name = string([]rune(name)[:limit-1])
	}
	return rpc.Truncate(name, rpc.MaxCounterNameSize)
}

// explain returns the end of a diagnostic: the last line, which a headline has
// room for, and then the tail.
func (s *stderr) explain() string {
	tail := strings.TrimSpace(string(s.tail))
	if tail == "" {
		return ", which said nothing on stderr"
	}
	last := tail[strings.LastIndexAny(tail, "\r\n")+1:]
	if len(last) == len(tail) {
		return " said: " + tail
	}
	const room = 300
	return " said: " + last[max(len(last)-room, 0):] + "\nthe end of its stderr:\n" + tail
}
