package cli

import (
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
	if err := createCluster(filepath.Join(parent, "a", "b"), []string{"host:1"}, []string{"no address"}); err == nil {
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
