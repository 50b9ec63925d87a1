//go:build installed && linux

// Package installed tests howdah as it reaches people: from a tarball or from a
// clone, outside the checkout, for a user who is not root.
package installed

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"howdah/test/rig"
)

// nobody is the account that stands in for a user when the tests run as root.
const nobody = 65534

const firstSteps = `
counts=$'be\t2\nnot\t1\nor\t1\nto\t2'
echo 'to be or not to be' >play.txt
howdah jar examples wordcount play.txt embedded
diff <(echo "$counts") <(sort embedded/part-*)

howdah init ~/cluster --jobtrackers 3 --tasktrackers 2
export HOWDAH_CONF_DIR=~/cluster
trap stop-mapred.sh EXIT
start-mapred.sh
howdah jar examples wordcount play.txt clustered
diff <(echo "$counts") <(sort clustered/part-*)
howdah job -list all | grep SUCCEEDED

eval "$(howdah completion bash)"
COMP_WORDS=(howdah job -sta) COMP_CWORD=2
_howdah howdah -sta
[[ ${COMPREPLY[*]} == -status ]]
`

// The lab's hosts are loopback addresses. They share a disk, so ssh takes them in turn.
const lab = `
hosts=127.71.0.1,127.71.0.2,127.71.0.3 disk=$HOME/scratch
mkdir bin
printf '%s\n' '#!/bin/bash' 'exec flock -o "$0" sh -c "${!#}"' >bin/ssh
chmod +x bin/ssh
PATH=$HOME/bin:$PATH
trap stop-mapred.sh EXIT
`

const labJob = `
echo 'again and again' >play.txt
howdah jar examples wordcount play.txt counts
diff <(printf 'again\t2\nand\t1\n') <(sort counts/part-*)
[[ -d $disk/howdah/state/jobtracker-3 && ! -e $disk/howdah/keys/authority.key && ! -e ~/lab/state ]]
`

func TestTarballWorksWhereverItIsUnpacked(t *testing.T) {
	dir := openDir(t)
	run(t, exec.Command("make", "-C", "../..", "dist", "PLATFORMS=linux-"+runtime.GOARCH, "DIST="+dir))
	run(t, script(dir, "sha256sum --check SHA256SUMS; mkdir 'a place'; tar -xzf howdah-*.tar.gz -C 'a place' --strip-components 1"))
	prefix := filepath.Join(dir, "a place")
	asUser(t, prefix, firstSteps)

	t.Run("the recipe for hosts without root", func(t *testing.T) {
		recipe, err := rig.Recipe("../../docs/cluster.md", "Without root")
		if err != nil {
			t.Fatal(err)
		}
		asUser(t, prefix, lab+recipe+labJob)
	})
	t.Run("systemd accepts the units", func(t *testing.T) {
		if _, err := exec.LookPath("systemd-analyze"); err != nil {
			t.Skip(err)
		}
		said := run(t, script(prefix, `for kind in jobtracker tasktracker; do
			sed "s|/usr/local/bin/howdah|\"$PWD/bin/howdah\"|" share/howdah/systemd/howdah-$kind@.service >howdah-$kind@.service
			systemd-analyze verify "$PWD/howdah-$kind@.service"
		done`))
		if strings.Contains(said, "howdah-") { // an unknown key is only a warning
			t.Error(said)
		}
	})
}

func TestCloneInstalls(t *testing.T) {
	dir := openDir(t)
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	run(t, exec.Command("git", "clone", "--depth", "1", "file://"+checkout, filepath.Join(dir, "clone")))
	run(t, script(dir, `make -C clone install PREFIX="$PWD/prefix"; rm -rf clone`))
	asUser(t, filepath.Join(dir, "prefix"), firstSteps)
}

// asUser runs commands in a new home, with only the system and prefix on the PATH.
func asUser(t *testing.T, prefix, commands string) {
	home := openDir(t)
	user := script(home, commands)
	user.Env = []string{"HOME=" + home, "PATH=" + filepath.Join(prefix, "bin") + ":/usr/bin:/bin"}
	if os.Geteuid() == 0 {
		if err := os.Chown(home, nobody, nobody); err != nil {
			t.Fatal(err)
		}
		user.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	run(t, user)
}

// openDir returns a temporary directory that any user can enter.
func openDir(t *testing.T) string {
	dir := t.TempDir()
	for _, path := range []string{filepath.Dir(dir), dir} {
		if err := os.Chmod(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func script(dir, text string) *exec.Cmd {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", text)
	cmd.Dir = dir
	return cmd
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, said)
	}
	return string(said)
}
