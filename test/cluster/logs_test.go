package cluster

import (
	"regexp"
	"strings"
	"testing"
)

func TestLogsAreFollowedAndOutliveTheirTracker(t *testing.T) {
	c := newCluster(t, 1, 2)
	c.startAll()
	c.write("in", "a\n")
	c.write("mapper", `echo first >&2; until [ -e `+c.path("gate")+` ]; do sleep 0.02; done; echo last >&2; exit 1`)
	run := c.howdah("streaming", "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.maps=1", "-input", "in", "-output", "out", "-mapper", "sh "+c.path("mapper"))
	var job, attempt string
	c.eventually("the map runs", func() bool {
		if job = jobID.FindString(run.String()); job != "" {
			attempt = strings.TrimSpace(c.ask("-list-attempt-ids", job, "MAP", "running"))
		}
		return attempt != ""
	})
	follower := c.howdah("job", "-logs", job, attempt, "-follow")
	c.eventually("the follower has the first line", func() bool { return strings.Contains(follower.String(), "LogType:stderr\nfirst\n") })
	c.write("gate", "")
	run.fails()
	followed := follower.succeeds()
	wantAll(t, followed, "last\n", attempt+" failed: ")
	wantEqual(t, "the tail", []string{c.ask("-logs", attempt, "-log", "stderr", "-tail", "5")}, "last\n")

	tracker := regexp.MustCompile(`tasktracker-\d`).FindString(followed)
	c.eventually("the logs are archived", func() bool {
		return c.start("sh", "-c", "grep -l 'PK\x05\x06' "+confDir+"/staging/.logs-*/*/*.zip").wait() == 0
	})
	c.crash(tracker)
	wantAll(t, c.ask("-logs", job), "on "+tracker+", FAILED\n[These logs are from the archive.]\nLogType:stderr\nfirst\nlast\n")
}
