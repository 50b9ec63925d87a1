package cluster

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs howdah on a pseudo-terminal, and returns all that it wrote there.
func (s *shell) onTerminal(args ...string) string {
	s.t.Helper()
	near, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(s.t, err)
	defer near.Close()
	must(s.t, unix.IoctlSetPointerInt(int(near.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(near.Fd()), unix.TIOCGPTN)
	must(s.t, err)
	far, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(s.t, err)

	cmd := exec.CommandContext(s.t.Context(), installed("howdah"), args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, far, far, far
	cmd.Env = append(append(cmd.Environ(), "TERM=xterm"), s.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(s.t, cmd.Start())
	far.Close()
	written, _ := io.ReadAll(near) // it ends with an error, once howdah has gone
	_ = cmd.Wait()                 // what it wrote tells how it went
	return strings.ReplaceAll(string(written), "\r\n", "\n")
}

var erasure = regexp.MustCompile(`\r\x1b\[(\d+)A\x1b\[J`)

// leftOnScreen plays the only orders that howdah may give a terminal.
func leftOnScreen(t *testing.T, written string) (screen string) {
	t.Helper()
	written = strings.NewReplacer("\x1b[?7l", "", "\x1b[?7h", "").Replace(written)
	erasures := erasure.FindAllStringSubmatch(written, -1)
	for i, text := range erasure.Split(written, -1) {
		if screen += text; i < len(erasures) {
			erased, _ := strconv.Atoi(erasures[i][1])
			lines := strings.SplitAfter(screen, "\n")
			screen = strings.Join(lines[:len(lines)-1-erased], "")
		}
	}
	if strings.ContainsAny(screen, "\x1b\a\r") || strings.Contains(screen, "] ") {
		t.Errorf("the screen is left with an order or a bar:\n%q", screen)
	}
	return screen
}

func TestTerminalGetsBarsAndThenASummaryThatNamesHotKeys(t *testing.T) {
	s := newShell(t)
	s.write("in", strings.Repeat("hot\x1b[2J 1\n", 30_000)+"cold 2\nmild 3\nmild 4\n")
	written := s.onTerminal("jar", "examples", "secondarysort", "-D", "mapreduce.job.reduces=3", "-D", "mapreduce.job.name=my\x1b]0;job\a", "in", "out")
	wantAll(t, written, "  map    [========================] 100%\n")
	wantAll(t, leftOnScreen(t, written), "succeeded in", "  time     start ", ", reduce ", "3 tasks, 30,003 records in, 3 out", "hottest keys", `%  "hot\x1b[2J"`)
}

func TestTerminalShowsAPanicsStackOnceAndItsRecordsPlace(t *testing.T) {
	s := newShell(t)
	s.write("in", "fine words\n!panic\n")
	screen := leftOnScreen(t, s.onTerminal("jar", installed("testjob"), "in", "out"))
	wantAll(t, screen, s.path("in"), "byte 11", "this record frightens me", "FAILED")
	wantEqual(t, "stacks", []int{strings.Count(screen, "main.countOrObey")}, 1)
}

func TestStreamingAndADumbTerminalKeepHadoopsLines(t *testing.T) {
	s := newShell(t)
	s.write("in", "a\n")
	for _, written := range []string{
		s.onTerminal("streaming", "-input", "in", "-output", "out", "-mapper", "cat"),
		s.with("TERM=dumb").onTerminal("jar", "examples", "wordcount", "in", "counts"),
	} {
		if wantAll(t, written, "INFO mapreduce.Job:  map 100% reduce 100%\n"); strings.Contains(written, "\x1b") {
			t.Errorf("got an order in %q", written)
		}
	}
}
