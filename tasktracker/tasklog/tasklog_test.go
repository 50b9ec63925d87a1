package tasklog

import (
	"bytes"
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus/hooks/test"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func attemptOf(job, index int) rpc.AttemptID {
	return rpc.AttemptID{Task: rpc.TaskID{Job: rpc.JobID{Stamp: 1, Number: job}, Index: index}}
}

// keeperOf returns a tracker's Keeper, with an archive in shared.
func keeperOf(t *testing.T, tracker, shared, limitKB string) *Keeper {
	c, err := conf.FromValues(map[string]string{conf.TaskLogLimit.Name: limitKB})
	must(t, err)
	k, err := Open(c, t.TempDir())
	must(t, err)
	k.Log, _ = test.NewNullLogger()
	k.Archive = NewArchive(store.Local, filepath.Join(shared, "archive"), tracker)
	return k
}

func (k *Keeper) leave(id rpc.AttemptID, state rpc.AttemptState, printed string) {
	a := k.Begin(id)
	if printed != "" {
		a.write(stderr, []byte(printed))
	}
	a.End(state)
}

// ask reads a log of an attempt that the tracker called one ran.
func (k *Keeper) ask(t *testing.T, id rpc.AttemptID, name string, offset int64) (rpc.LogPart, string) {
	t.Helper()
	query := rpc.LogQuery{Attempt: id, Tracker: "one", Logs: []rpc.LogPosition{{Name: name, Offset: offset}}}
	page, err := k.Read(t.Context(), query, k.Archive.tracker == "one")
	must(t, err)
	return page.Logs[0], page.Note
}

func TestAnOffsetNamesTheSameByteWhileALogIsWrittenCutAndArchived(t *testing.T) {
	const limit = 4 << 10
	random, shared, id := rand.NewChaCha8([32]byte{}), t.TempDir(), attemptOf(1, 0)
	k, other := keeperOf(t, "one", shared, "4"), keeperOf(t, "two", shared, "4")
	var all []byte
	check := func(from *Keeper, mostKept int64) {
		size := int64(len(all))
		for _, offset := range []int64{0, size, -1 - rand.New(random).Int64N(2*limit), rand.New(random).Int64N(size)} {
			part, _ := from.ask(t, id, rpc.StdoutLog, offset)
			if offset < 0 {
				offset = max(size+offset, 0)
			}
			if part.Size != size || !bytes.Equal(part.Data, all[part.Offset:]) ||
				part.Offset < max(offset, size-mostKept) || part.Offset > max(offset, size-limit) {
				t.Fatalf("byte %d of %d gives %d bytes from %d, of %d", offset, size, len(part.Data), part.Offset, part.Size)
			}
		}
	}
	a := k.Begin(id)
	for range 100 {
		text := make([]byte, 1+rand.New(random).IntN(1500))
		_, _ = random.Read(text)
		all = append(all, text...)
		a.write(stdout, text)
		check(k, 2*limit)
	}
	a.End(rpc.AttemptSucceeded)
	check(k, limit)
	must(t, k.archiveWaiting())
	check(other, limit)
}

func TestOnlyABriefQuietSuccessLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := keeperOf(t, "one", t.TempDir(), "0")
		k.leave(attemptOf(1, 0), rpc.AttemptSucceeded, "")
		if left, _ := os.ReadDir(k.dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
		k.leave(attemptOf(1, 1), rpc.AttemptSucceeded, "hello")
		k.leave(attemptOf(1, 2), rpc.AttemptFailed, "")
		k.leave(attemptOf(1, 3), rpc.AttemptKilled, "")
		long := k.Begin(attemptOf(1, 4))
		time.Sleep(2 * brief)
		long.End(rpc.AttemptSucceeded)
		for index := 1; index <= 4; index++ {
			if part, _ := k.ask(t, attemptOf(1, index), rpc.SystemLog, 0); !strings.HasSuffix(string(part.Data), " starts\n") {
				t.Errorf("the syslog of map %d is %q", index, part.Data)
			}
		}
	})
}

func TestAFollowerWakesAtAWriteAndAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, id := keeperOf(t, "one", t.TempDir(), "0"), attemptOf(1, 0)
		a, began := k.Begin(id), time.Now()
		const step = rpc.MaxPark / 4
		time.AfterFunc(step, func() { a.write(stderr, []byte("hello")) })
		time.AfterFunc(2*step+rpc.MaxPark, func() { a.End(rpc.AttemptSucceeded) })
		query := rpc.LogQuery{Attempt: id, Park: true, Logs: []rpc.LogPosition{{Name: rpc.StderrLog}}}
		for _, want := range []struct {
			at      time.Duration
			text    string
			running bool
		}{{step, "hello", true}, {step + rpc.MaxPark, "", true}, {2*step + rpc.MaxPark, "", false}} {
			page, err := k.Read(t.Context(), query, true)
			must(t, err)
			if time.Since(began) != want.at || string(page.Logs[0].Data) != want.text || page.Running != want.running {
				t.Errorf("after %v: %+v; want %+v", time.Since(began), page, want)
			}
			query.Logs[0].Offset = page.Logs[0].End()
		}
	})
}

func TestFailuresAreArchivedAtOnceAndTheRestSoonOrAtTheStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := t.TempDir()
		k, other := keeperOf(t, "one", shared, "0"), keeperOf(t, "two", shared, "0")
		ctx, stop := context.WithCancel(t.Context())
		go k.Run(ctx, func() []rpc.JobID { return nil })
		wantAfter := func(wait time.Duration, index int, want, note string) {
			t.Helper()
			time.Sleep(wait)
			if part, said := other.ask(t, attemptOf(1, index), rpc.StderrLog, 0); string(part.Data) != want || !strings.Contains(said, note) {
				t.Errorf("map %d: %q, with the note %q", index, part.Data, said)
			}
		}
		k.leave(attemptOf(1, 0), rpc.AttemptFailed, "oops")
		wantAfter(time.Millisecond, 0, "oops", "from the archive")
		// As a tracker leaves one when it is killed.
		must(t, os.WriteFile(filepath.Join(k.Archive.jobDir(attemptOf(1, 0).Task.Job), "one.CUT.zip"), []byte("PK\x03\x04"), 0o600))
		k.leave(attemptOf(1, 1), rpc.AttemptSucceeded, "fine")
		wantAfter(2*listingLife, 1, "", "one died before it could archive them")
		wantAfter(gathering, 1, "fine", "from the archive")
		k.leave(attemptOf(1, 2), rpc.AttemptKilled, "so far")
		stop()
		wantAfter(2*listingLife, 2, "so far", "from the archive")
	})
}

func TestAnArchiveThatOthersCanEnterIsNotUsed(t *testing.T) {
	for name, plant := range map[string]func(string) error{
		"a link":            func(path string) error { return os.Symlink(t.TempDir(), path) },
		"an open directory": func(path string) error { must(t, os.Mkdir(path, 0o700)); return os.Chmod(path, 0o777) },
	} {
		k := keeperOf(t, "one", t.TempDir(), "0")
		must(t, plant(k.Archive.dir))
		k.leave(attemptOf(1, 0), rpc.AttemptFailed, "hush")
		err := k.archiveWaiting()
		if left, _ := os.ReadDir(k.Archive.dir); err == nil || len(left) > 0 {
			t.Errorf("%s: got %v, and it holds %v", name, err, left)
		}
		must(t, os.Remove(k.Archive.dir))
		must(t, k.archiveWaiting())
		if bundles, _ := filepath.Glob(k.Archive.dir + "/job_*/one.*.zip"); len(bundles) != 1 {
			t.Errorf("once %s is gone, the bundles are %q", name, bundles)
		}
	}
}

// remote is storage that names owners as HDFS does, and lets the tracker in anywhere.
type remote struct {
	store.FileSystem
	foreign string // the one path that is another's
}

type remoteInfo struct {
	fs.FileInfo
	owner string
}

func (i remoteInfo) Sys() any { return &store.Details{Owner: i.owner} }

func (r *remote) Lstat(path string) (fs.FileInfo, error) {
	info, err := r.FileSystem.Lstat(path)
	if path == r.foreign {
		return remoteInfo{info, "eve"}, err
	}
	return remoteInfo{info, "hdfs"}, err
}

func TestARemoteArchiveThatAUserOwnsIsNotUsed(t *testing.T) {
	shared := t.TempDir()
	k := keeperOf(t, "one", shared, "0")
	files := &remote{store.Local, k.Archive.dir}
	k.Archive.files = files
	must(t, os.Mkdir(k.Archive.dir, 0o700))
	k.leave(attemptOf(1, 0), rpc.AttemptFailed, "hush")
	err := k.archiveWaiting()
	if left, _ := filepath.Glob(shared + "/*/*"); err == nil || len(left) > 0 {
		t.Errorf("got %v, and it holds %v", err, left)
	}
	files.foreign = ""
	must(t, k.archiveWaiting())
	if left, _ := os.ReadDir(shared); len(left) != 1 {
		t.Errorf("beside the archive are %v", left)
	}
}

func TestALogThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	shared := t.TempDir()
	k, other := keeperOf(t, "one", shared, "0"), keeperOf(t, "two", shared, "0")
	k.leave(attemptOf(1, 0), rpc.AttemptFailed, "")
	// A directory opens, and then fails to be read, as a file on a bad sector does.
	must(t, os.MkdirAll(filepath.Join(k.attemptDir(attemptOf(1, 0)), rpc.StdoutLog, "entry"), 0o700))
	k.leave(attemptOf(1, 1), rpc.AttemptFailed, "oops")
	must(t, k.archiveWaiting())
	if part, note := other.ask(t, attemptOf(1, 1), rpc.StderrLog, 0); string(part.Data) != "oops" {
		t.Errorf("got %q, with the note %q", part.Data, note)
	}
}

func TestOnlyOldJobsLogsExpire(t *testing.T) {
	k := keeperOf(t, "one", t.TempDir(), "0")
	old, recent := attemptOf(1, 0), attemptOf(2, 0)
	k.leave(old, rpc.AttemptFailed, "")
	must(t, k.archiveWaiting())
	must(t, os.Mkdir(filepath.Join(k.dir, "notes"), 0o700))
	longAgo := time.Now().Add(-2 * k.retention)
	for _, pattern := range []string{k.dir + "/*", k.Archive.dir + "/*", k.Archive.dir + "/*/*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			must(t, os.Chtimes(path, longAgo, longAgo))
		}
	}
	k.leave(recent, rpc.AttemptFailed, "")
	must(t, k.archiveWaiting())
	must(t, k.sweep(time.Now()))
	must(t, k.Archive.sweep(time.Now(), k.retention))
	for dir, other := range map[string]string{k.dir: "notes", k.Archive.dir: "swept"} {
		left, _ := filepath.Glob(dir + "/*")
		if want := []string{filepath.Join(dir, recent.Task.Job.String()), filepath.Join(dir, other)}; !slices.Equal(left, want) {
			t.Errorf("left %q; want %q", left, want)
		}
	}
}

func TestNoQueryLeadsOutOfItsAttemptsDirectory(t *testing.T) {
	k, id := keeperOf(t, "one", t.TempDir(), "0"), attemptOf(1, 0)
	k.leave(id, rpc.AttemptFailed, "")
	must(t, os.WriteFile(filepath.Join(k.attemptDir(id), "../beside"), []byte("hush"), 0o600))
	for _, name := range []string{"../beside", "..", ""} {
		page, err := k.Read(t.Context(), rpc.LogQuery{Attempt: id, Logs: []rpc.LogPosition{{Name: name}}}, true)
		if rpc.CodeOf(err) != rpc.Refused {
			t.Errorf("%q: got %+v, %v", name, page, err)
		}
	}
}
