package tasktracker

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"howdah/rpc"
)

func TestOnlyOldJobsLogsExpire(t *testing.T) {
	logs := taskLogs{dir: t.TempDir(), retention: time.Hour}
	old, renewed := rpc.JobID{Stamp: 1, Number: 1}, rpc.JobID{Stamp: 1, Number: 2}
	longAgo := time.Now().Add(-2 * time.Hour)
	for _, name := range []string{old.String(), renewed.String(), "notes"} {
		dir := filepath.Join(logs.dir, name)
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(dir, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	logs.startRetention(renewed)
	if err := logs.sweep(time.Now()); err != nil {
		t.Fatal(err)
	}
	left, err := filepath.Glob(filepath.Join(logs.dir, "*"))
	if want := []string{filepath.Join(logs.dir, renewed.String()), filepath.Join(logs.dir, "notes")}; err != nil || !slices.Equal(left, want) {
		t.Errorf("left %q, %v; want %q", left, err, want)
	}
}
