//go:build hosts && linux

package hosts

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"howdah/conf"
)

const maps = 150

// The job's maps are slow, and its reduces wait, until there is a file called go.
const (
	mapper  = "#!/bin/sh\n[ -e %s/shared/go ] || sleep 2\nexec tr ' ' '\\n'\n"
	reducer = "#!/bin/sh\nuntil [ -e %s/shared/go ]; do sleep 0.2; done\nuniq -c | awk '{ print $2, $1 }'\n"
	job     = `cd /shared
howdah streaming -D mapreduce.job.reduces=2 -D %s=false -input in -output out -mapper /shared/map -reducer /shared/reduce`
	// history prints all that the cluster keeps of its jobs.
	history = `howdah job -list all
for id in $(howdah job -list all | grep -o '^ *job_[0-9_]*'); do howdah job -status $id; howdah job -history all $id; done`
)

// writeJob returns the lines that the job must give.
func writeJob() (want []string) {
	shared := workDir + "/shared/"
	check(os.MkdirAll(shared+"in", 0o755))
	check(os.WriteFile(shared+"map", fmt.Appendf(nil, mapper, workDir), 0o755))
	check(os.WriteFile(shared+"reduce", fmt.Appendf(nil, reducer, workDir), 0o755))
	for i := range maps {
		check(os.WriteFile(fmt.Sprintf("%sin/%d", shared, i), fmt.Appendf(nil, "all own%d all\n", i), 0o644))
		want = append(want, fmt.Sprintf("own%d 1", i))
	}
	return slices.Sorted(slices.Values(append(want, fmt.Sprintf("all %d", 2*maps))))
}

func wantStatus(t *testing.T, patterns ...string) {
	t.Helper()
	status := run(t, "howdah admin status")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(status) {
			t.Fatalf("want %q in:\n%s", pattern, status)
		}
	}
}

func TestJobRunsThroughEveryChangeAndItsHistoryIsRestored(t *testing.T) {
	makeHosts(desk, "node1", "node2", "node3", "node4", "node5")
	want := writeJob()
	run(t, recipe("cluster.md", "Several hosts"))
	if keys := run(t, "ssh node5 'ls /var/lib/howdah/keys; ls ~ ~/../private' | grep -E 'pem|key|cluster|node'"); keys != "tasktracker-3.pem\n" {
		t.Errorf("node5 sees %q", keys)
	}
	run(t, "howdah jar examples wordcount /shared/in /shared/first")

	client := start(t, fmt.Sprintf(job, conf.PackSmallFiles.Name))
	until(t, "howdah job -list | grep RUNNING")
	if said := follow(t, "Restart every daemon"); strings.Count(said, " started (pid") != 6 {
		t.Error("not every daemon was restarted")
	}
	run(t, "howdah admin transfer-leadership jobtracker-2")
	follow(t, "Replace a JobTracker")
	wantStatus(t, `STATE\njobtracker-1 +node1:7150 +(leader|follower)\njobtracker-3 .*(leader|follower)\njobtracker-4 .*(leader|follower)\n\n`)
	follow(t, "Add a TaskTracker")

	until(t, "howdah admin status | grep -E '^tasktracker-2 .* [1-9][0-9]*/'")
	drain := start(t, recipe("operations.md", "Drain a TaskTracker"))
	until(t, "howdah admin status | grep 'tasktracker-2 is draining'")
	run(t, "howdah admin transfer-leadership jobtracker-4") // which the job's client has not in its list
	wantStatus(t, "Live jobs: 1\n", `tasktracker-2 +node4:7160 +draining`)
	run(t, "touch /shared/go")
	if said := client(); strings.Contains(said, "FAILED") {
		t.Errorf("an attempt failed:\n%s", said)
	}
	drain()
	got := strings.Split(strings.TrimSpace(run(t, "cat /shared/out/_SUCCESS /shared/out/part-* | tr -d '\t' | LC_ALL=C sort")), "\n")
	if !slices.Equal(got, want) {
		t.Errorf("the output is %q", got)
	}

	run(t, `sed -i 's|</configuration>|<property><name>`+conf.HostsExcludeFile.Name+`</name><value>hosts.exclude</value></property>&|' ~/cluster/mapred-site.xml`)
	follow(t, "Decommission hosts")
	wantStatus(t, `tasktracker-3 +node5:7160 +decommissioned`)
	run(t, ": > ~/cluster/hosts.exclude; push-conf.sh; howdah mradmin -refreshNodes")
	wantStatus(t, `tasktracker-3 +node5:7160 +active`)

	before := run(t, history)
	follow(t, "Back up")
	forgotten := newJob(t)
	follow(t, "Restore")
	run(t, "howdah admin transfer-leadership jobtracker-3")
	if after := run(t, history); after != before || strings.Count(after, "Job state: SUCCEEDED") != 2 {
		t.Errorf("the history was\n%s\nand is\n%s", before, after)
	}
	restored := newJob(t)

	before = run(t, history)
	run(t, "for n in 3 4; do howdah-daemon.sh stop jobtracker-$n; ssh node$n rm -r /var/lib/howdah/state; done")
	until(t, "! howdah admin leader")
	follow(t, "Recover from a lost quorum")
	if after := run(t, history); after != before {
		t.Errorf("the history was\n%s\nand is\n%s", before, after)
	}
	if recovered := newJob(t); restored == forgotten || recovered == restored || recovered == forgotten {
		t.Errorf("the ids are %s, %s and %s", forgotten, restored, recovered)
	}
	run(t, "stop-mapred.sh")
}

// newJob runs a job, and returns its id.
func newJob(t *testing.T) string {
	t.Helper()
	return regexp.MustCompile(`job_\d+_\d+`).FindString(run(t, "howdah jar examples sleep"))
}
