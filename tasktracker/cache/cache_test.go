package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"howdah/rpc"
	"howdah/store"
)

// A fixture is a cache, and the file system that it fetches from.
type fixture struct {
	store.FileSystem
	t       *testing.T
	cache   *Cache
	fetches atomic.Int32
	onFetch func()
}

func newFixture(t *testing.T, limit int64) *fixture {
	cache, err := Open(filepath.Join(t.TempDir(), "cache"), limit)
	must(t, err)
	t.Cleanup(func() { must(t, cache.Close()) })
	return &fixture{FileSystem: store.Local, t: t, cache: cache, onFetch: func() {}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) Open(path string, offset int64) (io.ReadCloser, error) {
	f.fetches.Add(1)
	f.onFetch()
	return f.FileSystem.Open(path, offset)
}

func (f *fixture) stage(content string, visibility rpc.Visibility) rpc.CachedFile {
	path := filepath.Join(f.t.TempDir(), "staged")
	must(f.t, os.WriteFile(path, []byte(content), 0o600))
	staged := rpc.StagedFile{Path: path, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	return rpc.CachedFile{StagedFile: staged, Link: "link.txt", Visibility: visibility}
}

func (f *fixture) acquire(user string, job int, file rpc.CachedFile) (string, func()) {
	f.t.Helper()
	path, release, err := f.cache.Acquire(f.t.Context(), f, Holder{User: user, Job: rpc.JobID{Number: job}}, file)
	must(f.t, err)
	return path, release
}

// use acquires a file and releases it at once.
func (f *fixture) use(file rpc.CachedFile) string {
	f.t.Helper()
	path, release := f.acquire("ann", 1, file)
	release()
	return path
}

func (f *fixture) wantRefused(file rpc.CachedFile, fragment string) {
	f.t.Helper()
	if _, _, err := f.cache.Acquire(f.t.Context(), f, Holder{User: "ann"}, file); err == nil || !strings.Contains(err.Error(), fragment) {
		f.t.Errorf("got %v, want %q", err, fragment)
	}
	if left, err := os.ReadDir(f.cache.dir); err != nil || len(left) > 0 {
		f.t.Errorf("the cache is left with %v, %v", left, err)
	}
}

func wantFile(t *testing.T, path, content string, perm os.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if string(got) != content || info.Mode() != perm {
		t.Errorf("%s holds %.20q with mode %v, want %.20q with %v", path, got, info.Mode(), content, perm)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestCopiesAreSharedAsFarAsTheyAreVisible(t *testing.T) {
	for visibility, want := range map[rpc.Visibility]int32{rpc.Public: 1, rpc.Private: 2, rpc.JobOnly: 3} {
		f := newFixture(t, 1<<20)
		for job, user := range []string{"ann", "ann", "bob"} {
			for range 2 {
				path, _ := f.acquire(user, job, f.stage("same", visibility))
				wantFile(t, path, "same", 0o555)
			}
		}
		if got := f.fetches.Load(); got != want {
			t.Errorf("visibility %d: %d fetches, want %d", visibility, got, want)
		}
	}
}

func TestManyAskersCauseOneFetch(t *testing.T) {
	f := newFixture(t, 1<<20)
	file := f.stage(strings.Repeat("x", 100_000), rpc.Public)
	var askers sync.WaitGroup
	for range 20 {
		askers.Go(func() { f.use(file) })
	}
	askers.Wait()
	if got := f.fetches.Load(); got != 1 {
		t.Errorf("%d fetches", got)
	}
}

func TestAKilledJobFailsNoOtherThatWaitsForItsFetch(t *testing.T) {
	f := newFixture(t, 1<<20)
	file := f.stage("content", rpc.Public)
	ctx, kill := context.WithCancel(t.Context())
	var other sync.WaitGroup
	f.onFetch = sync.OnceFunc(func() {
		other.Go(func() { wantFile(t, f.use(file), "content", 0o555) })
		kill()
	})
	if _, _, err := f.cache.Acquire(ctx, f, Holder{User: "ann"}, file); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	other.Wait()
}

func TestAFileThatDiffersFromItsHashIsRefused(t *testing.T) {
	f := newFixture(t, 1<<20)
	file := f.stage("content", rpc.Public)
	must(t, os.WriteFile(file.Path, []byte("another"), 0o600))
	f.wantRefused(file, "has changed since the job was submitted")
}

func TestASpoiledCopyIsFetchedAgain(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"rewritten": func(path string) error {
			return errors.Join(os.Chmod(path, 0o755), os.WriteFile(path, []byte("spoiled"), 0), os.Chmod(path, 0o555))
		},
		"removed": func(path string) error { return RemoveAll(filepath.Dir(path)) },
		"joined by another": func(path string) error {
			return errors.Join(os.Chmod(filepath.Dir(path), 0o755), os.WriteFile(path+"c", nil, 0o600), os.Chmod(filepath.Dir(path), 0o555))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1<<20)
			file := f.stage("content", rpc.Public)
			spoiled, release := f.acquire("ann", 1, file)
			must(t, spoil(spoiled))
			fresh := f.use(file)
			release()
			wantFile(t, fresh, "content", 0o555)
			if exists(spoiled) || f.use(file) != fresh {
				t.Errorf("%s has not taken the place of %s", fresh, spoiled)
			}
		})
	}
}

func TestTheLeastRecentlyUsedGoFirstAndNeverWhileHeld(t *testing.T) {
	const size = 100_000
	f := newFixture(t, 3.5*size)
	file := func(letter string) rpc.CachedFile { return f.stage(strings.Repeat(letter, size), rpc.Private) }
	held, release := f.acquire("ann", 1, file("h"))
	a, b := f.use(file("a")), f.use(file("b"))
	f.use(file("a"))
	c := f.use(file("c"))
	if !exists(held) || !exists(a) || exists(b) || !exists(c) {
		t.Errorf("left: held %t, a %t, b %t, c %t; want all but b", exists(held), exists(a), exists(b), exists(c))
	}

	huge, releaseHuge := f.acquire("ann", 1, f.stage(strings.Repeat("x", 4*size), rpc.Private))
	if !exists(held) || !exists(huge) || exists(a) || exists(c) {
		t.Error("want only the held copies while they are over the limit")
	}
	releaseHuge()
	release()
	if exists(huge) || !exists(held) {
		t.Error("want the cache back under its limit")
	}
}

func TestAJobsOwnCopyGoesWithItsLastHolder(t *testing.T) {
	f := newFixture(t, 1<<20)
	file := f.stage("content", rpc.JobOnly)
	path, first := f.acquire("ann", 1, file)
	_, second := f.acquire("ann", 1, file)
	first()
	first()
	wantFile(t, path, "content", 0o555)
	if second(); exists(path) {
		t.Error("it is still there")
	}
}

func TestOpenRemovesWhatAnEarlierRunLeft(t *testing.T) {
	f := newFixture(t, 1<<20)
	path := f.use(f.stage("content", rpc.Public))
	if _, err := Open(f.cache.dir, 0); err != nil || exists(path) {
		t.Errorf("got %v; the copy is there: %t", err, exists(path))
	}
}

func TestOneUsersSlowSourceHoldsUpNoOther(t *testing.T) {
	f := newFixture(t, 1<<20)
	file := f.stage("content", rpc.Public)
	f.onFetch = func() {
		if f.fetches.Load() == 1 {
			path, _ := f.acquire("bob", 2, file)
			wantFile(t, path, "content", 0o555)
		}
	}
	wantFile(t, f.use(file), "content", 0o555)
}
