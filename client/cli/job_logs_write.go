package cli

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
)

// A logWriter writes parts of one attempt's logs, each under its log's name. A
// terminal gets them as text, and anything else gets the bytes.
type logWriter struct {
	*session
	// bare leaves the headings out, and sends the remarks to stderr.
	bare bool

	open    string // the name of the log that is being written
	midLine bool
	// unfinished has, for each log, the start of a character that the next part completes.
	unfinished map[string][]byte
}

func newLogWriter(s *session, bare bool) *logWriter {
	return &logWriter{session: s, bare: bare, unfinished: map[string][]byte{}}
}

func (w *logWriter) heading(format string, args ...any) {
	if w.bare {
		return
	}
	if w.midLine {
		w.midLine = false
		fmt.Fprintln(w.out)
	}
	fmt.Fprintf(w.out, format+"\n", args...)
}

func (w *logWriter) remark(format string, args ...any) {
	if w.heading("["+format+"]", args...); w.bare {
		fmt.Fprintf(w.log, format+"\n", args...)
	}
}

// write takes the part that was returned for a position, and returns the next position.
func (w *logWriter) write(asked rpc.LogPosition, part rpc.LogPart) rpc.LogPosition {
	if len(part.Data) == 0 {
		// The tail of an empty log is its start, however much is written before the next call.
		return rpc.LogPosition{Name: asked.Name, Offset: max(asked.Offset, 0)}
	}
	if w.open != asked.Name {
		w.endLog()
		w.open = asked.Name
		w.heading("LogType:%s", asked.Name)
	}
	if asked.Offset < 0 {
		asked.Offset = max(part.Size+asked.Offset, 0)
	}
	if dropped := part.Offset - asked.Offset; dropped > 0 {
		w.remark("%d bytes are not kept; see %s", dropped, conf.TaskLogLimit.Name)
	}
	text := part.Data
	if w.onTerminal {
		text = w.printable(asked.Name, text)
	}
	_, _ = w.out.Write(text) // Flush tells
	w.midLine = !bytes.HasSuffix(part.Data, []byte("\n"))
	return rpc.LogPosition{Name: asked.Name, Offset: part.End()}
}

// printable keeps only lines and tabs of a log's layout.
func (w *logWriter) printable(log string, data []byte) (text []byte) {
	data = append(w.unfinished[log], data...)
	whole := len(data)
	for i := max(len(data)-utf8.UTFMax+1, 0); i < len(data); i++ {
		if !utf8.FullRune(data[i:]) {
			whole = i
			break
		}
	}
	w.unfinished[log] = bytes.Clone(data[whole:])
	for line := range strings.Lines(string(data[:whole])) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i := range fields {
			fields[i] = client.Printable(fields[i])
		}
		if text = append(text, strings.Join(fields, "\t")...); strings.HasSuffix(line, "\n") {
			text = append(text, '\n')
		}
	}
	return text
}

func (w *logWriter) endLog() {
	if w.open != "" {
		w.heading("End of LogType:%s", w.open)
	}
}

func (w *logWriter) close() {
	w.endLog()
	w.heading("")
}
