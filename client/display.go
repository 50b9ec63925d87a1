package client

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"howdah/rpc"
)

// Scripts parse a client's log, so its lines keep the shape of Hadoop's.
const (
	info    = "INFO"
	warning = "WARN"
)

func logPrefix(level string) string {
	return time.Now().Format("2006-01-02 15:04:05,000 ") + level + " mapreduce.Job: "
}

func (c *Client) logf(level, format string, args ...any) {
	fmt.Fprintln(c.Log, logPrefix(level)+Printable(fmt.Sprintf(format, args...)))
}

// WriteCounters writes counters in Hadoop's layout, by group.
func WriteCounters(w io.Writer, counters rpc.Counters) {
	fmt.Fprintf(w, "Counters: %d\n", len(counters))
	sorted := slices.SortedFunc(slices.Values(counters), func(a, b rpc.Counter) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
	for i, c := range sorted {
		if i == 0 || c.Group != sorted[i-1].Group {
			fmt.Fprintf(w, "\t%s\n", Printable(c.Group))
		}
		fmt.Fprintf(w, "\t\t%s=%d\n", Printable(c.Name), c.Value)
	}
}

// Printable makes text that others wrote safe to show within one line or
// column: it can neither break the layout nor give a terminal orders.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
