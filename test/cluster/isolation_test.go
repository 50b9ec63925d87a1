//go:build isolation

package cluster

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"howdah/tasktracker/account"
	"howdah/test/rig"
)

const (
	rootAllowedKey = "howdah.tasktracker.root.allowed"
	usersKey       = "howdah.tasktracker.users"
)

// newSharedCluster is a cluster of root's that other accounts can reach. Anyone may
// write in "open", and read the file "in".
func newSharedCluster(t *testing.T, taskTrackers int) *cluster {
	if os.Geteuid() != 0 {
		t.Fatal("these tests need root")
	}
	c := newCluster(t, 1, taskTrackers)
	must(t, os.Mkdir(c.path("open"), 0o700))
	must(t, os.Chmod(c.path("open"), fs.ModeSticky|0o777))
	for _, dir := range []string{filepath.Dir(prefix), c.path(".."), c.path("../..")} {
		must(t, os.Chmod(dir, 0o755))
	}
	c.write("in", "a line\n")
	return c
}

// as returns the shell of an account.
func (s *shell) as(name string) *shell {
	found, err := account.Lookup(s.t.Context(), name)
	must(s.t, err)
	other := s.with(found.Environment()...)
	other.ids = found.IDs()
	return other
}

// keyed returns a shell that has a new user's key. Its account stays root.
func (c *cluster) keyed(name string) *shell {
	c.howdah("admin", "issue", "user", name, "home-"+name).succeeds()
	return c.with("HOWDAH_CONF_DIR=" + c.path("home-"+name))
}

// user returns the shell of an account that has been given a key.
func (c *cluster) user(name string) *shell { return c.keyed(name).as(name) }

// script starts a job whose one map is a shell script.
func (s *shell) script(name, text string) *command {
	s.write("open/"+name+".sh", "#!/bin/sh\n"+text)
	return s.streaming("open/"+name, "-files", "open/"+name+".sh", "-mapper", name+".sh", "-numReduceTasks", "0", "-Dmapreduce.job.maps=1")
}

// outputOf returns what a script's job printed.
func (s *shell) outputOf(name, text string) []string {
	s.t.Helper()
	s.script(name, text).succeeds()
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(s.parts("open/" + name)[0], "\t", "")), "\n")
}

func TestAsRootATaskReachesNoOtherUsersFilesOrProcessesAndNoKey(t *testing.T) {
	c := newSharedCluster(t, 2)
	c.configure("mapreduce.tasktracker.map.tasks.maximum", "2")
	c.startAll()
	owner, stranger := c.user("daemon"), c.user("nobody")

	// Its maps wait until both trackers have some, and its reduce for the test.
	c.write("home-daemon/private", "hush")
	c.start("/bin/sh", "-c", "chown daemon home-daemon/private && chmod 600 home-daemon/private").succeeds()
	c.write("open/map.sh", `#!/bin/sh
		touch "$OPEN/map-$mapred_task_partition"
		until [ -e "$OPEN/map-0" -a -e "$OPEN/map-1" -a -e "$OPEN/map-2" ]; do sleep 0.05; done; cat`)
	c.write("open/reduce.sh", `#!/bin/sh
		cat >note; echo hush >&2; touch "$OPEN/reducing"; until [ -e "$OPEN/go" ]; do sleep 0.05; done; cat note`)
	c.write("in2", "second\n")
	c.write("in3", "third\n")
	held := owner.streaming("open/held", "-input", "in2", "-input", "in3", "-files", "home-daemon/private,open/map.sh,open/reduce.sh",
		"-mapper", "map.sh", "-reducer", "reduce.sh", "-cmdenv", "OPEN="+c.path("open"), "-Dmapreduce.job.maps=3", "-Dmapreduce.map.speculative=false", "-Dmapreduce.reduce.speculative=false")
	c.eventually("the reduce runs", func() bool { return slices.Contains(c.list("open"), "reducing") })

	var files, pids []string
	for _, dir := range []string{"local", "logs", "keys", "staging", "state"} {
		must(t, filepath.WalkDir(c.path(confDir, dir), func(path string, entry fs.DirEntry, _ error) error {
			// The scripts are cached for everyone, as everyone can read them.
			if entry != nil && entry.Type().IsRegular() && filepath.Ext(path) != ".sh" {
				files = append(files, path)
			}
			return nil
		}))
	}
	for _, p := range rig.ProcessesIn(c.path(confDir)) {
		pids, files = append(pids, strconv.Itoa(p.PID)), append(files, fmt.Sprintf("/proc/%d/environ", p.PID), fmt.Sprintf("/proc/%d/cwd/note", p.PID))
	}
	owners := []string{"/work/note", ".out\n", "/fetched-0", "/file\n", "/plan", "/environ"}
	secrets := []string{"/tasktracker-1.pem", "/authority.key", "/stderr"}
	c.write("files", strings.Join(files, "\n")+"\n")
	wantAll(t, c.read("files"), append(owners, secrets...)...)
	snoop := fmt.Sprintf(`id -un
		while IFS= read -r file; do head -c1 "$file" >/dev/null 2>&1 && echo "$file"; done <'%s'
		for pid in %s; do kill -0 $pid 2>/dev/null && echo "signal $pid"; done; true`,
		strings.ReplaceAll(c.path("files"), "'", `'\''`), strings.Join(pids, " "))

	wantEqual(t, "what another user's task reaches", stranger.outputOf("stranger", snoop), "nobody")
	reached := strings.Join(owner.outputOf("owner", snoop), "\n")
	if wantAll(t, reached, append(owners, "signal ")...); strings.Contains(reached, "/keys/") {
		t.Errorf("a task reads a key:\n%s", reached)
	}
	c.write("open/go", "")
	held.succeeds()
	wantEqual(t, "the output", c.parts("open/held"), "a line\t\nsecond\t\nthird\t\n")
}

func TestAsRootATaskHasItsUsersGroupsAndHome(t *testing.T) {
	c := newSharedCluster(t, 1)
	c.start("/bin/sh", "-c", `umask 077 && exec "$0"`, installed("start-mapred.sh")).succeeds()
	want := c.start("/bin/sh", "-c", `id daemon; getent passwd daemon | cut -d: -f1,6`).succeeds()
	got := c.user("daemon").outputOf("who", `id; echo "$USER:$HOME"; echo still works >/dev/stderr`)
	wantEqual(t, "the task's identity", got, strings.Split(strings.TrimSpace(want), "\n")...)
	c.eventually("the job's files are gone", func() bool { return len(c.list(confDir+"/local/tasktracker-1/jobs")) == 0 })
}

func TestAsRootAUsersOwnProgramAndPrivateArchiveWork(t *testing.T) {
	c := newSharedCluster(t, 2)
	c.startAll()
	user := c.user("daemon")
	user.howdah("jar", installed("testjob"), "in", "open/counted").succeeds()
	wantAll(t, strings.Join(c.parts("open/counted"), ""), "line")

	user.start("/bin/sh", "-c", `umask 077 && cd open && mkdir tools && echo 'echo unpacked' >tools/run && chmod u+x tools/run && tar czf tools.tgz tools`).succeeds()
	user.streaming("open/ran", "-archives", "open/tools.tgz#x", "-mapper", "sh -c x/tools/run", "-numReduceTasks", "0", "-Dmapreduce.job.maps=1").succeeds()
	wantEqual(t, "the output", c.parts("open/ran"), "unpacked\t\n")
}

func TestAsRootAJobThatNoTrackerMayRunIsToldWhy(t *testing.T) {
	c := newSharedCluster(t, 2)
	site := confDir + "/mapred-site.xml"
	c.write(site, strings.Replace(c.read(site), "<value>true</value>", "<value>false</value>", 1))
	c.startAll()
	c.howdah("jar", "examples", "wordcount", "in", "out").refuses("no TaskTracker may run the jobs of root", rootAllowedKey)

	ghost := c.keyed("no-such-account")
	job := ghost.howdah("jar", "examples", "wordcount", "in", "out")
	if job.fails("no account called no-such-account"); strings.Contains(job.stderr.String(), "Status : FAILED") {
		t.Errorf("an attempt failed in %v", job)
	}
	c.wantAbsent("out")
	wantAll(t, ghost.howdah("admin", "check").exits(1), "tasktracker-2: it does not take your jobs: its host has no account")
}

func TestAsRootAJobRunsOnTheTrackersThatMayRunIt(t *testing.T) {
	c := newSharedCluster(t, 2)
	must(t, os.MkdirAll(c.path(confDir, "local/tasktracker-1"), 0o755))
	must(t, os.Chmod(c.path(confDir, "local/tasktracker-1"), 0o700))
	c.startAll()
	user := c.user("nobody")
	job := user.howdah("jar", "examples", "sleep", "-m", "20", "-r", "3", "-mt", "1")
	if job.succeeds(); strings.Contains(job.stderr.String(), "Failed") {
		t.Errorf("an attempt failed in %v", job)
	}
	wantAll(t, user.howdah("admin", "check").exits(1), "tasktracker-1: it does not take your jobs: nobody cannot reach", "tasktracker-2: ok: as nobody")
}

func TestAsRootCheckFindsStagingThatIsNotShared(t *testing.T) {
	c := newSharedCluster(t, 2)
	for _, name := range c.daemons[:2] {
		c.start("howdah-daemon.sh", "start", name).succeeds()
	}
	user := c.user("daemon")
	c.eventually("the first tracker has joined", func() bool { return strings.Contains(c.howdah("admin", "status").succeeds(), "active") })
	wantAll(t, c.howdah("admin", "check").exits(1), "tasktracker-1: ok", "tasktracker-2: it has not joined")

	c.start("/usr/bin/unshare", "--mount", "sh", "-c", `mount -t tmpfs apart "$1" && exec "$0" start tasktracker-2`,
		installed("howdah-daemon.sh"), confDir+"/staging").succeeds()
	c.howdah("admin", "wait").succeeds()
	report := user.howdah("admin", "check", "open").exits(1)
	wantAll(t, report, "tasktracker-1: ok: as daemon, it reads and writes "+c.path(confDir, "staging")+" and "+c.path("open"),
		"tasktracker-2: "+c.path(confDir, "staging")+": it cannot read what you wrote", "not shared with its host")
	wantEqual(t, "what the check left", append(c.list(confDir+"/staging"), c.list("open")...))

	must(t, os.Chmod(c.path(confDir, "staging"), 0o755))
	user.howdah("admin", "check").refuses("you cannot stage a job", "1777")
}

func TestAsRootATrackerThatCannotSwitchUsers(t *testing.T) {
	c := newSharedCluster(t, 1)
	own, other := c.user("nobody"), c.user("daemon")
	c.start("howdah-daemon.sh", "start", "jobtracker-1").succeeds()
	c.start("/bin/sh", "-c", `mkdir host && cd cluster && cp -r mapred-site.xml workers keys ../host && chown -R nobody ../host`).succeeds()
	host := c.as("nobody").with("HOWDAH_CONF_DIR=" + c.path("host"))
	host.ids.Groups = append(host.ids.Groups, other.ids.Gid)
	daemon := func(verb string) *command { return host.start("howdah-daemon.sh", verb, "tasktracker-1") }
	t.Cleanup(func() { daemon("stop").wait() })

	daemon("start").succeeds()
	c.howdah("admin", "wait").succeeds()
	wantEqual(t, "the account of its own user's task", own.outputOf("own", "id -un"), "nobody")
	other.script("refused", "id -un").fails("no TaskTracker may run the jobs of daemon", "only the jobs of nobody", usersKey)
	daemon("stop").succeeds()

	c.write("host/core-site.xml", rig.SiteFile(usersKey, "daemon"))
	daemon("start").fails(usersKey, "who can read", "authority.key")
	c.start("/bin/sh", "-c", "cd host/keys && rm authority.key").succeeds()
	daemon("start").fails(usersKey, "jobtracker-1.pem")
	c.start("/bin/sh", "-c", "cd host/keys && rm jobtracker-1.pem user.pem").succeeds()
	daemon("start").succeeds()
	c.howdah("admin", "wait").succeeds()

	const groupKey = "howdah.staging.group"
	wantAll(t, other.howdah("admin", "check").exits(1), "it runs your tasks as nobody", groupKey)
	c.write("home-daemon/core-site.xml", rig.SiteFile(groupKey, "daemon"))
	wantAll(t, other.howdah("admin", "check").succeeds(), "ok: as nobody")
	wantEqual(t, "the account of a listed user's task", other.outputOf("listed", "id -un"), "nobody")
}

func TestAsRootAKeyIsWrittenWithItsUsersRightsWhereTheyCanPlantLinks(t *testing.T) {
	c := newSharedCluster(t, 1)
	must(t, os.MkdirAll(c.path("system/empty"), 0o755))
	user := c.as("nobody")
	user.start("/bin/sh", "-c", "mkdir open/home && ln -s ../../system open/home/config").succeeds()
	c.howdah("admin", "issue", "user", "nobody", "open/home/config/empty").refuses("nobody cannot write there")
	wantEqual(t, "what is in root's directory", c.list("system/empty"))

	c.howdah("admin", "issue", "user", "nobody", "open/home/howdah").succeeds()
	typo := c.howdah("admin", "issue", "user", "nobdoy", "typo")
	typo.succeeds()
	wantAll(t, typo.stderr.String(), "no account called nobdoy")
	c.howdah("admin", "renew", "user", "nobody", "open/home/howdah").succeeds()
	user.start("/bin/sh", "-c", "test -O open/home/howdah/keys/user.pem").succeeds()
}
