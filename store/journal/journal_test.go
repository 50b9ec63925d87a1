package journal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	"github.com/sirupsen/logrus"

	"howdah/conf"
)

// A tape is a Machine that joins its entries, and cannot take one that says "bad".
type tape struct{ text []byte }

func (m *tape) Apply(_ uint64, entry []byte) error {
	if string(entry) == "bad" {
		return errors.New("the disk is full")
	}
	m.text = append(m.text, entry...)
	return nil
}

func (m *tape) Snapshot() (Snapshot, error) { return &tape{bytes.Clone(m.text)}, nil }
func (m *tape) Release()                    {}

func (m *tape) Save(to io.Writer) error {
	_, err := to.Write(m.text)
	return err
}

func (m *tape) Restore(from io.Reader) (err error) {
	m.text, err = io.ReadAll(from)
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testOptions(t *testing.T) Options {
	log := logrus.New()
	log.SetOutput(t.Output())
	self := conf.Daemon{Name: "jobtracker-1", Address: "127.0.0.1:1"}
	return Options{Self: self, Members: []conf.Daemon{self}, ElectionTimeout: time.Minute, SnapshotEntries: 1, Log: log}
}

// lead runs a lone member on the store in dir, for the length of one call of f.
func lead(t *testing.T, dir string, f func(context.Context, *Journal, *Term)) (text string, err error) {
	o := testOptions(t)
	store, err := OpenStore(dir, o)
	check(t, err)
	defer store.Close()
	_, transport := raft.NewInmemTransport(raft.ServerAddress(o.Self.Address))
	j, machine := &Journal{options: o}, &tape{}
	check(t, j.start(store, transport, machine))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = j.Lead(ctx, func(ctx context.Context, term *Term) {
		f(ctx, j, term)
		cancel()
	})
	check(t, j.Close())
	return string(machine.text), err
}

// filled returns a store that has a snapshot, and an entry after it.
func filled(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "state")
	_, err := lead(t, dir, func(ctx context.Context, j *Journal, term *Term) {
		if err := errors.Join(term.Append(ctx, []byte("<early>")), j.raft.Snapshot().Error(), term.Append(ctx, []byte("<late>"))); err != nil {
			t.Error(err)
		}
	})
	check(t, err)
	return dir
}

func TestRestartRestoresTheSnapshotAndThenTheLog(t *testing.T) {
	dir := filled(t)
	unfinished := filepath.Join(dir, snapshotDir, "9-9-9.tmp")
	check(t, os.Mkdir(unfinished, 0o700))
	text, err := lead(t, dir, func(context.Context, *Journal, *Term) {})
	if _, err := os.Stat(unfinished); err == nil {
		t.Error("an unfinished snapshot was kept")
	}
	if err != nil || text != "<early><late>" {
		t.Errorf("got %q, %v", text, err)
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the directory is %v, %v", info, err)
	}
}

func TestEntryOfAnEarlierTermHasNoEffect(t *testing.T) {
	text, err := lead(t, t.TempDir(), func(ctx context.Context, _ *Journal, term *Term) {
		earlier := &Term{number: term.number - 1, raft: term.raft}
		if !errors.Is(earlier.Append(ctx, []byte("stale")), errDeposed) || earlier.Verify(ctx) == nil {
			t.Error("an earlier term went on")
		}
		if err := errors.Join(term.Append(ctx, []byte("fresh")), term.Verify(ctx)); err != nil {
			t.Error(err)
		}
	})
	if err != nil || text != "fresh" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestFailedMachineStopsTheJournal(t *testing.T) {
	text, err := lead(t, t.TempDir(), func(ctx context.Context, j *Journal, term *Term) {
		if term.Append(ctx, []byte("bad")) == nil || term.Append(t.Context(), []byte("more")) == nil || j.raft.Snapshot().Error() == nil {
			t.Error("the journal went on")
		}
	})
	if err == nil || !strings.Contains(err.Error(), "the disk is full") || text != "" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestInterruptedFirstStartIsRepeated(t *testing.T) {
	dir := t.TempDir()
	check(t, errors.Join(os.WriteFile(filepath.Join(dir, pendingFile), nil, 0o600), os.WriteFile(filepath.Join(dir, logFile), []byte("torn"), 0o600)))
	store, err := OpenStore(dir, testOptions(t))
	check(t, err)
	check(t, store.Close())
}

func TestUntrustworthyStoreIsRefusedAndLeftAlone(t *testing.T) {
	edit := func(pattern string, change func([]byte) []byte) func(*testing.T, string, *Options) {
		return func(t *testing.T, dir string, _ *Options) {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			content, err := os.ReadFile(paths[0])
			check(t, err)
			check(t, os.WriteFile(paths[0], change(content), 0o600))
		}
	}
	replace := func(pattern, from, to string) func(*testing.T, string, *Options) {
		return edit(pattern, func(content []byte) []byte { return bytes.ReplaceAll(content, []byte(from), []byte(to)) })
	}
	remove := func(name string) func(*testing.T, string, *Options) {
		return func(t *testing.T, dir string, _ *Options) { check(t, os.RemoveAll(filepath.Join(dir, name))) }
	}
	metaPages := 2 * os.Getpagesize()
	for name, c := range map[string]struct {
		spoil func(*testing.T, string, *Options)
		want  string
	}{
		"a newer format":   {replace(formatFile, "format 1", "format 2"), "is in format 2, and this howdah reads format 1"},
		"a bad format":     {replace(formatFile, "howdah", "other"), "FORMAT is damaged"},
		"no format":        {remove(formatFile), "none named FORMAT"},
		"no log":           {remove(logFile), "it has no raft.db"},
		"an empty log":     {edit(logFile, func([]byte) []byte { return nil }), "raft.db is damaged (it is empty)"},
		"a short log":      {edit(logFile, func(b []byte) []byte { return b[:2*metaPages] }), "raft.db is damaged"},
		"a foreign log":    {edit(logFile, func(b []byte) []byte { return bytes.Repeat([]byte("?"), len(b)) }), "raft.db is damaged"},
		"bad pages":        {edit(logFile, func(b []byte) []byte { return append(b[:metaPages], bytes.Repeat([]byte("?"), len(b))...) }), "raft.db is damaged"},
		"a changed entry":  {replace(logFile, "<late>", "<lute>"), "its checksum is wrong"},
		"a bad snapshot":   {replace("snapshots/*/state.bin", "early", "curly"), "snapshots is damaged"},
		"a lost snapshot":  {replace("snapshots/*/meta.json", "{", "["), "snapshots is damaged (it has no readable snapshot"},
		"a moved snapshot": {replace("snapshots/*/meta.json", `"Index":`, `"Index":1`), "claims to end at entry 1"},
		"another address": {func(_ *testing.T, _ string, o *Options) {
			o.Self.Address = "127.0.0.1:2"
		}, "belongs to jobtracker-1 at 127.0.0.1:1, but mapreduce.jobtracker.address puts it at 127.0.0.1:2"},
		"a lock": {func(t *testing.T, dir string, o *Options) {
			store, err := OpenStore(dir, *o)
			check(t, err)
			t.Cleanup(func() { store.Close() })
		}, "is locked by another process"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, o := filled(t), testOptions(t)
			c.spoil(t, dir, &o)
			before := readTree(t, dir)
			if _, err := OpenStore(dir, o); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want one line with %q", err, c.want)
			}
			if !maps.Equal(readTree(t, dir), before) {
				t.Error("the store was changed")
			}
		})
	}
}

func readTree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

func TestRaftsRepeatedErrorsAreLoggedOnce(t *testing.T) {
	var output bytes.Buffer
	log := logrus.New()
	log.SetOutput(&output)
	logger := newRaftLogger(log).With("peer", "jobtracker-2")
	for range 100 {
		logger.Error("failed to heartbeat", "error", io.EOF)
		logger.Warn("starting election")
	}
	if got := output.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "peer=jobtracker-2") {
		t.Errorf("logged %q", got)
	}
}
