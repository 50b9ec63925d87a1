package cli

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

func TestInitMakesAWholeCluster(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new parent", "cluster")
	made := invoke(t, "", "init", "--jobtrackers", "3", dir, "--tasktrackers=2")
	if made.code != 0 || !strings.Contains(made.stdout, "export HOWDAH_CONF_DIR='"+dir+"'\n") {
		t.Fatalf("got %+v", made)
	}
	holders := []string{"jobtracker-1", "jobtracker-2", "jobtracker-3", "tasktracker-1", "tasktracker-2"}
	if got, want := invoke(t, dir, "admin", "daemons").stdout, strings.Join(holders, " 127.0.0.1\n")+" 127.0.0.1\n"; got != want {
		t.Errorf("the daemons are:\n%swant:\n%s", got, want)
	}
	for _, holder := range append(holders, rpc.UserHolder) {
		if _, err := rpc.LoadCredentials(filepath.Join(dir, conf.KeysDir.Default), holder); err != nil {
			t.Error(err)
		}
	}

	invoke(t, "", "init", dir).wantRefusal(t, 1, "is not empty")
	invoke(t, dir, "jobtracker").wantRefusal(t, 1, "name one of jobtracker-1, jobtracker-2, jobtracker-3")
	invoke(t, dir, "tasktracker", "jobtracker-1").wantRefusal(t, 1, "name one of tasktracker-1, tasktracker-2")
}

func takenPort(t *testing.T) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().(*net.TCPAddr)
}

func TestRefusedInitLeavesNothing(t *testing.T) {
	taken := takenPort(t)
	for flags, want := range map[string]string{
		"--jobtrackers 0":                         "--jobtrackers is 0",
		"--tasktrackers -1":                       "--tasktrackers is -1",
		"--tasktrackers many":                     `invalid value "many"`,
		"--base-port 0":                           "--base-port is 0",
		"--base-port 65535":                       "want 1 to 65534",
		"--base-port " + strconv.Itoa(taken.Port): "already in use",
		"--workers 2":                             "-workers",
		"another":                                 `unexpected argument "another"`,
	} {
		parent := t.TempDir()
		args := append([]string{"init", filepath.Join(parent, "a", "b")}, strings.Fields(flags)...)
		invoke(t, "", args...).wantRefusal(t, 1, want)
		wantEmptyDir(t, parent)
	}
}

func TestInitThatFailsHalfWayLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	if err := (blueprint{jobTrackers: []string{"host:1"}, taskTrackers: []string{"no address"}}).create(filepath.Join(parent, "a", "b")); err == nil {
		t.Error("a bad address was accepted")
	}
	wantEmptyDir(t, parent)
}

func wantEmptyDir(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v (%v)", dir, entries, err)
	}
}

func TestDefaultPortsSkipATakenOne(t *testing.T) {
	taken := takenPort(t)
	addresses, err := freeAddresses(2, taken.Port-1, lastPort)
	if err != nil || len(addresses) != 2 || slices.Contains(addresses, taken.String()) {
		t.Errorf("with %v taken, got %v, %v", taken, addresses, err)
	}
}

func TestInitGivesEachHostItsOwnKeys(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cluster")
	made := invoke(t, "", "init", dir, "--jobtracker-hosts", "a, b", "--tasktracker-hosts", "b,c:9000",
		"--staging", "/shared/R&D", "--host-dir", "/var/lib/howdah")
	if made.code != 0 || !strings.Contains(made.stdout, "on 3 hosts") {
		t.Fatalf("got %+v", made)
	}
	var keys []string
	for _, pattern := range []string{"hosts/*/keys/*", "keys/*"} {
		found, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, found...)
	}
	want := []string{
		"hosts/a/keys/jobtracker-1.pem", "hosts/b/keys/jobtracker-2.pem", "hosts/b/keys/tasktracker-1.pem", "hosts/c/keys/tasktracker-2.pem",
		"keys/authority.crt", "keys/authority.key", "keys/issued.crt", "keys/user.pem",
	}
	if !slices.Equal(keys, want) {
		t.Errorf("got the keys %q", keys)
	}
	for key, want := range map[string]string{conf.StagingDir.Name: "/shared/R&D\n", "mapred.job.tracker": "a:7150,b:7150\n"} {
		if got := invoke(t, dir, "admin", "setting", key).stdout; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestInitAsksForWhatSeveralHostsNeed(t *testing.T) {
	const hosts, places = "--jobtracker-hosts a --tasktracker-hosts b ", " --staging /shared --host-dir /local"
	for flags, want := range map[string]string{
		hosts:                       "Give --staging an absolute path",
		hosts + "--staging staging": "Give --staging an absolute path",
		hosts + "--staging /shared": "Give --host-dir an absolute path",
		hosts + "--staging /shared --host-dir /shared/local":          "overlaps --staging",
		hosts + "--staging /shared --host-dir " + os.TempDir():        "holds the authority's key",
		hosts + "--staging ftp://x --host-dir /local":                 "want one local path, hdfs://",
		hosts + "--jobtrackers 3" + places:                            "--jobtrackers is for a cluster on this host",
		"--jobtracker-hosts a" + places:                               "needs --tasktracker-hosts",
		"--jobtracker-hosts a,a --tasktracker-hosts b" + places:       "a:7150 is listed twice",
		"--jobtracker-hosts localhost --tasktracker-hosts b" + places: "cannot reach a daemon on loopback",
		"--jobtracker-hosts ../a --tasktracker-hosts b" + places:      "is not a HOST",
	} {
		parent := t.TempDir()
		invoke(t, "", append([]string{"init", filepath.Join(parent, "a")}, strings.Fields(flags)...)...).wantRefusal(t, 1, want)
		wantEmptyDir(t, parent)
	}
}
