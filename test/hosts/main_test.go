//go:build hosts && linux

// Package hosts follows the docs on five hosts, each of which is a set of namespaces.
package hosts

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"howdah/test/rig"
)

const (
	workDirVariable = "HOWDAH_HOSTS_DIR"
	// patience bounds every wait. What takes longer is a hang.
	patience = 2 * time.Minute
	// desk is the administrator's machine.
	desk = "desk"
)

// workDir has the installation, the shared directory, and each host's own.
var workDir = os.Getenv(workDirVariable)

func TestMain(m *testing.M) {
	if workDir == "" {
		check(runInSandbox())
		return
	}
	check(rig.FurnishSandbox(workDirVariable))
	m.Run()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func get[T any](value T, err error) T {
	check(err)
	return value
}

func runInSandbox() error {
	inside := get(rig.Sandboxed())
	workDir = get(os.MkdirTemp("/var/tmp", "howdah-hosts-")) // /tmp may be in memory, which push-conf.sh refuses
	check(os.Chmod(workDir, 0o755))
	check(rig.Execute("", "make", "-C", "../..", "install", "DESTDIR=", "PREFIX="+workDir+"/prefix"))
	cmd := exec.Command(inside[0], inside[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), workDirVariable+"="+workDir), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w; the hosts' files are in %s", err, workDir)
	}
	return os.RemoveAll(workDir)
}

// boot gives a host its name, its own /var/lib and home, and no sight of the others'.
// Its process then holds those namespaces.
const boot = `
cd "$1"
mkdir -p home "private/$2/lib" "private/$2/home"
mount --bind "private/$2/lib" /var/lib
mount --bind "private/$2/home" home
mount -t tmpfs tmpfs private
echo "$2" >/proc/sys/kernel/hostname
echo $$ >"/run/$2.host"
echo up
exec sleep infinity`

// ssh stands in for the real one. Like it, it passes on no environment.
const ssh = `#!/bin/sh
while [ "$1" = -o ]; do shift 2; done
pid=$(cat "/run/$1.host") || exit 255
shift
exec nsenter --target "$pid" --net --mount --uts env -i HOME=%[1]s/home PATH=%[1]s/prefix/bin:%[2]s sh -c "cd && $*"
`

func makeHosts(names ...string) {
	addresses := "127.0.0.1 localhost\n"
	for _, name := range names {
		addresses += get(rig.NewHost(name)).IP + " " + name + "\n"
	}
	check(os.WriteFile("/run/hosts", []byte(addresses), 0o644))
	check(rig.Execute("", "mount", "--bind", "/run/hosts", "/etc/hosts"))
	check(os.WriteFile(workDir+"/prefix/bin/ssh", fmt.Appendf(nil, ssh, workDir, "'"+os.Getenv("PATH")+"'"), 0o755))
	for _, name := range names {
		words := rig.Within(name, "unshare", "--mount", "--uts", "sh", "-ec", boot, "boot", workDir, name)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stderr = os.Stderr
		said := get(cmd.StdoutPipe())
		check(cmd.Start())
		get(bufio.NewReader(said).ReadString('\n'))
	}
}

// start runs commands at the desk. They must all succeed, and wait returns their output.
func start(t *testing.T, commands string) (wait func() string) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	script := "export HOWDAH_CONF_DIR=~/cluster HOWDAH_DRAIN_TIMEOUT=1\n" + strings.ReplaceAll(commands, "/shared", workDir+"/shared")
	file := get(os.CreateTemp("/run", "commands"))
	get(file.WriteString(script))
	check(file.Close())
	cmd := exec.CommandContext(ctx, workDir+"/prefix/bin/ssh", desk, "bash -eo pipefail", file.Name())
	var output strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	check(cmd.Start())
	return func() string {
		t.Helper()
		defer cancel()
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%s\n%v:\n%s", commands, err, &output)
		}
		return output.String()
	}
}

func run(t *testing.T, commands string) string {
	t.Helper()
	return start(t, commands)()
}

func recipe(page, heading string) string {
	return get(rig.Recipe(filepath.Join("../../docs", page), heading))
}

// follow runs a recipe of docs/operations.md.
func follow(t *testing.T, heading string) string {
	t.Helper()
	said := run(t, recipe("operations.md", heading))
	t.Logf("%s %s:\n%s", time.Now().Format(time.TimeOnly), heading, said)
	return said
}

// until repeats a command until it succeeds.
func until(t *testing.T, command string) {
	t.Helper()
	run(t, "until "+command+"; do sleep 0.1; done")
}
