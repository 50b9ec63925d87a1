package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait, so that a hang fails one test and says where.
const patience = 60 * time.Second

// A shell runs commands as a user would, in a directory of its own.
type shell struct {
	t   *testing.T
	dir string
	env []string
	ids *syscall.Credential // nil for the test's own
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	temporary, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := filepath.Join(temporary, "it's my $HOME") // every path needs quoting
	must(t, os.Mkdir(dir, 0o755))
	return &shell{t: t, dir: dir}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *shell) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

// with returns a shell that has more environment variables.
func (s *shell) with(variables ...string) *shell {
	return &shell{t: s.t, dir: s.dir, env: slices.Concat(s.env, variables), ids: s.ids}
}

func (s *shell) write(name, content string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(content), 0o755))
}

func (s *shell) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(name))
	must(s.t, err)
	return string(content)
}

// list returns the names in a directory, or none if there is no such directory.
func (s *shell) list(dir string) []string {
	s.t.Helper()
	entries, err := os.ReadDir(s.path(dir))
	if !errors.Is(err, os.ErrNotExist) {
		must(s.t, err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s *shell) wantAbsent(name string) {
	s.t.Helper()
	if _, err := os.Lstat(s.path(name)); !errors.Is(err, os.ErrNotExist) {
		s.t.Errorf("want no %s, got %v", name, err)
	}
}

func (s *shell) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A command is a process that a shell started.
type command struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

// start starts an installed program, or the one at an absolute path.
func (s *shell) start(program string, args ...string) *command {
	s.t.Helper()
	if !filepath.IsAbs(program) {
		program = installed(program)
	}
	// Not the test's context, which has ended by the time cleanups run commands.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.t.Context()), patience)
	c := &command{t: s.t, cmd: exec.CommandContext(ctx, program, args...)}
	c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr = s.dir, &c.stdout, &c.stderr
	c.cmd.Env = append(c.cmd.Environ(), s.env...)
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.ids}
	c.cmd.WaitDelay = 5 * time.Second
	s.t.Cleanup(cancel)
	must(s.t, c.cmd.Start())
	return c
}

func (s *shell) howdah(args ...string) *command {
	s.t.Helper()
	return s.start("howdah", args...)
}

func (c *command) String() string {
	return fmt.Sprintf("%s %q: %v\nstdout:\n%sstderr:\n%s", filepath.Base(c.cmd.Path), c.cmd.Args[1:], c.cmd.ProcessState, &c.stdout, &c.stderr)
}

// wait returns the exit code. A process that was left holding the command's
// pipes fails the test.
func (c *command) wait() int {
	c.t.Helper()
	if c.cmd.ProcessState == nil {
		err := c.cmd.Wait()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
			c.t.Fatalf("%v: %v", err, c)
		}
	}
	return c.cmd.ProcessState.ExitCode()
}

// exits waits for an exit code, and returns the standard output.
func (c *command) exits(code int) string {
	c.t.Helper()
	if c.wait() != code {
		c.t.Fatalf("want exit status %d from %v", code, c)
	}
	return c.stdout.String()
}

func (c *command) succeeds() string {
	c.t.Helper()
	return c.exits(0)
}

// fails waits for a failure whose standard error holds each of the fragments.
func (c *command) fails(fragments ...string) {
	c.t.Helper()
	if c.wait() == 0 {
		c.t.Fatalf("want a failure from %v", c)
	}
	wantAll(c.t, c.stderr.String(), fragments...)
}

// refuses is fails, for a failure that must be told in exactly one line.
func (c *command) refuses(fragments ...string) {
	c.t.Helper()
	c.fails(fragments...)
	if said := c.stderr.String(); !strings.HasPrefix(said, "howdah: ") || strings.Count(said, "\n") != 1 || c.stdout.Len() > 0 {
		c.t.Errorf("want one line on stderr, and no more, from %v", c)
	}
}

func wantAll(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("want %q in:\n%s", fragment, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
