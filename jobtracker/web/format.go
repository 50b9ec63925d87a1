package web

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// formats are how the templates write numbers for people.
var formats = template.FuncMap{
	"count":   func(n int) string { return humanize.Comma(int64(n)) },
	"tasks":   func(n int) string { return humanize.Comma(int64(n)) + " " + english.PluralWord(n, "task", "") },
	"number":  humanize.Comma,
	"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
	"percent": func(share float64) string { return fmt.Sprintf("%d%%", int(100*share)) },
	"lower":   func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", " ") },
	"list":    func(words ...string) []string { return words },
	"stamp":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
}

// millis is a length of time, which JSON has as a number.
type millis int64

func between(start, end time.Time) millis { return millis(max(end.Sub(start), 0).Milliseconds()) }

func (m millis) String() string {
	switch seconds := m / 1000; {
	case m < 1000:
		return fmt.Sprintf("%d ms", m)
	case seconds < 60:
		return fmt.Sprintf("%.3g s", float64(m/100)/10)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
	}
}

// A share is a position or a length in a chart, as a part of the chart's own.
type share float64

func shareOf[N ~int | ~int64 | ~float64](part, whole N) share {
	if whole <= 0 {
		return 0
	}
	return share(part) / share(whole)
}

func (s share) String() string { return strconv.FormatFloat(100*float64(s), 'f', 2, 64) + "%" }
