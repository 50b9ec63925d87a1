package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// hostSSH runs the command here, with the host's name put into the path of the
// hosts' directory, as if each had a disk of its own.
const hostSSH = `#!/usr/bin/env bash
command=${!#} host=${*: -2:1}
exec sh -c "${command//own-disk/$host}"
`

func TestEachHostIsSentTheSettingsAndOnlyItsOwnKeys(t *testing.T) {
	s := newShell(t)
	s.write("mock/ssh", hostSSH)
	s = s.with("HOWDAH_CONF_DIR="+s.path(confDir), "PATH="+s.path("mock")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	init := func(dir string) {
		s.howdah("init", dir, "--jobtracker-hosts", "head", "--tasktracker-hosts", "head,worker",
			"--staging", s.path("shared"), "--host-dir", s.path("own-disk")).succeeds()
	}
	init(confDir)
	s.write(confDir+"/fair-scheduler.xml", "<allocations/>")
	s.write(confDir+"/stray.pem", s.read(confDir+"/keys/user.pem"))
	s.write(confDir+"/admin.keytab", "\x05\x02\x00\x00")
	s.write("worker/notes", "someone's")

	first := s.start("push-conf.sh")
	if first.wait(); strings.Contains(first.stderr.String(), "need this host's own disk") {
		t.Skipf("the temporary directory is no disk for a host: %v", first)
	}
	first.fails("worker is not empty", "worker did not get")
	wantEqual(t, "the head's files", s.list("head"), "fair-scheduler.xml", "keys", "mapred-site.xml", "workers")
	wantEqual(t, "the head's keys", s.list("head/keys"), "authority.crt", "jobtracker-1.pem", "tasktracker-1.pem")
	wantEqual(t, "the hosts with keys unsent", s.list(confDir+"/hosts"), "worker")

	must(t, os.Remove(s.path("worker/notes")))
	must(t, os.Remove(s.path(confDir, "fair-scheduler.xml")))
	must(t, os.Symlink("nowhere", s.path(confDir, "fair-scheduler.xml")))
	s.start("push-conf.sh").fails("fair-scheduler.xml")
	wantEqual(t, "the head's files, once one could not be read", s.list("head"), "fair-scheduler.xml", "keys", "mapred-site.xml", "workers")
	must(t, os.Remove(s.path(confDir, "fair-scheduler.xml")))
	s.write(confDir+"/empty", "")
	s.write(confDir+"/racks", "\xff\xfeh\x00\n\x00")
	s.start("push-conf.sh").succeeds()
	wantEqual(t, "the head's files", s.list("head"), "empty", "keys", "mapred-site.xml", "racks", "workers")
	wantEqual(t, "the head's keys", s.list("head/keys"), "authority.crt", "jobtracker-1.pem", "tasktracker-1.pem")
	wantEqual(t, "the worker's keys", s.list("worker/keys"), "authority.crt", "tasktracker-2.pem")
	wantEqual(t, "the hosts with keys unsent", s.list(confDir+"/hosts"))

	s.start("push-conf.sh", "stranger").refuses("no daemon is configured on stranger")
	init("second")
	s.with("HOWDAH_CONF_DIR="+s.path("second")).start("push-conf.sh", "head").fails("belongs to another cluster")
}
