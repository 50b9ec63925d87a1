package cluster

import (
	"archive/zip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLogsAreFollowedAndOutliveTheirTracker(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.startAll()
	c.write("in", "a\n")
	c.write("mapper", `echo first >&2; until [ -e "$GATE" ]; do sleep 0.02; done; echo last >&2; exit 1`)
	run := c.howdah("streaming", "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.maps=1", "-files", "mapper",
		"-input", "in", "-output", "out", "-mapper", "sh mapper", "-cmdenv", "GATE="+c.path("gate"))
	var job, attempt string
	c.eventually("the map runs", func() bool {
		if job = jobID.FindString(c.ask("-list")); job != "" {
			attempt = strings.TrimSpace(c.ask("-list-attempt-ids", job, "MAP", "running"))
		}
		return attempt != ""
	})
	c.write("followed", "")
	follower := c.start("/bin/sh", "-c", `exec "$0" job -logs "$1" "$2" -follow >followed`, installed("howdah"), job, attempt)
	c.eventually("the follower has the first line", func() bool { return strings.Contains(c.read("followed"), "LogType:stderr\nfirst\n") })
	c.write("gate", "")
	run.fails()
	follower.succeeds()
	followed := c.read("followed")
	wantAll(t, followed, "last\n", attempt+" failed: ")
	wantEqual(t, "the tail", []string{c.ask("-logs", attempt, "-log", "stderr", "-tail", "5")}, "last\n")

	tracker := regexp.MustCompile(`tasktracker-\d`).FindString(followed)
	c.eventually("the logs are archived", func() bool {
		bundles, _ := filepath.Glob(c.path(confDir, "staging/.logs-*/*/*.zip"))
		return slices.ContainsFunc(bundles, func(path string) bool {
			whole, err := zip.OpenReader(path)
			return err == nil && whole.Close() == nil
		})
	})
	c.crash(tracker)
	wantAll(t, c.ask("-logs", job), "on "+tracker+", FAILED\n[These logs are from the archive.]\nLogType:stderr\nfirst\nlast\n")
}
