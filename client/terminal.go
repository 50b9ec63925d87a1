package client

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A Terminal keeps the progress of running jobs at the foot of a screen, below
// whatever is written through it.
type Terminal struct {
	screen *os.File

	mu      sync.Mutex
	panels  []*panel
	drawn   int  // how many lines above the cursor are the panels'
	midLine bool // what was last written did not end its line
}

// A panel is the lines of one job.
type panel struct{ lines []string }

// TerminalOf returns nil if file is no terminal, or one that cannot move its cursor.
func TerminalOf(file *os.File) *Terminal {
	_, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if kind := os.Getenv("TERM"); err != nil || kind == "" || kind == "dumb" {
		return nil
	}
	return &Terminal{screen: file}
}

// Write puts text above the panels. It never fails, or a screen that was lost would
// break the driver's pipe, and so end its jobs.
func (t *Terminal) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.redraw(text)
	return len(text), nil
}

// Shares reports whether file leads to the same screen.
func (t *Terminal) Shares(file *os.File) bool {
	ours, ourErr := t.screen.Stat()
	theirs, theirErr := file.Stat()
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// show gives a panel new lines or, if there are none, takes it down.
func (t *Terminal) show(p *panel, lines ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.lines = lines; !slices.Contains(t.panels, p) {
		t.panels = append(t.panels, p)
	}
	t.panels = slices.DeleteFunc(t.panels, func(p *panel) bool { return len(p.lines) == 0 })
	t.endLine()
	t.redraw(nil)
}

// endLine keeps the panels from joining a line that the driver has left open.
func (t *Terminal) endLine() {
	if t.midLine {
		_, _ = io.WriteString(t.screen, "\n") // as in Write
		t.midLine = false
	}
}

const (
	eraseLines = "\r\x1b[%dA\x1b[J" // so many above the cursor
	// With wrapping off, a line takes one row whatever the widths of its characters.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// redraw makes one write, so that nothing flickers and no mode is left changed.
func (t *Terminal) redraw(text []byte) {
	var frame bytes.Buffer
	inFront := t.inForeground()
	if t.drawn > 0 && inFront {
		fmt.Fprintf(&frame, eraseLines, t.drawn)
	}
	if t.drawn = 0; len(text) > 0 {
		frame.Write(text)
		t.midLine = text[len(text)-1] != '\n'
	}
	if len(t.panels) > 0 && inFront && !t.midLine {
		frame.WriteString(wrapOff)
		for _, line := range t.linesThatFit() {
			frame.WriteString(line + "\n")
			t.drawn++
		}
		frame.WriteString(wrapOn)
	}
	_, _ = t.screen.Write(frame.Bytes()) // as in Write
}

// linesThatFit leaves out panels, as what scrolls off the screen cannot be erased.
func (t *Terminal) linesThatFit() (lines []string) {
	rows := 24
	if size, err := unix.IoctlGetWinsize(int(t.screen.Fd()), unix.TIOCGWINSZ); err == nil && size.Row > 0 {
		rows = int(size.Row)
	}
	for i, p := range t.panels {
		if len(lines)+len(p.lines) > rows-2 {
			return append(lines, "and "+plural(len(t.panels)-i, "more job"))
		}
		lines = append(lines, p.lines...)
	}
	return lines
}

// inForeground is false while the screen is a shell's, or another command's.
func (t *Terminal) inForeground() bool {
	group, err := unix.IoctlGetInt(int(t.screen.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}
