package tasktracker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/account"
)

// everyone stands for all users in conf.TrackerUsers.
const everyone = "*"

// A userPolicy says whose jobs a tracker takes, and under which accounts. The
// zero value, an embedded cluster's, runs them all under the tracker's own.
type userPolicy struct {
	rpc.Admission
	own      string // the name of the tracker's account
	switches bool
	keysDir  string
}

func newUserPolicy(c *conf.Config) (userPolicy, error) {
	p := userPolicy{own: conf.UserName(), switches: account.CanSwitch(), keysDir: conf.KeysDir.Get(c)}
	isRoot, others := os.Geteuid() == 0, conf.TrackerUsers.Get(c)
	if isRoot {
		p.own = rpc.RootUser // where /etc/passwd lacks root, the name would come from $USER
	}
	p.NoRoot = isRoot && !conf.RootAllowed.Get(c)
	if !slices.Contains(others, everyone) && (len(others) > 0 || !p.switches) {
		p.Only = strings.Join(append([]string{p.own}, others...), ",")
	}
	switch {
	case p.switches:
		return p, p.checkKeysAreHidden()
	case p.Only == p.own:
		return p, nil
	case isRoot:
		return p, fmt.Errorf("%s would run other users' tasks as root, since this system cannot switch users; unset it, or start the TaskTracker under another account", conf.TrackerUsers.Name)
	}
	return p, p.checkMayShareAccount()
}

// keyFiles lists the files in the keys directory that hold a private key.
func (p userPolicy) keyFiles() (paths []string) {
	entries, _ := os.ReadDir(p.keysDir) // an account that cannot list it may yet guess a name
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension == ".pem" || extension == ".key" {
			paths = append(paths, filepath.Join(p.keysDir, entry.Name()))
		}
	}
	return append([]string{filepath.Join(p.keysDir, "authority.key")}, paths...)
}

// checkKeysAreHidden fails if every user's tasks could read a key.
func (p userPolicy) checkKeysAreHidden() error {
	if dir, err := os.Stat(p.keysDir); err != nil || dir.Mode()&0o001 == 0 {
		return err
	}
	for _, path := range p.keyFiles() {
		if key, err := os.Stat(path); err == nil && key.Mode()&0o004 != 0 {
			return fmt.Errorf("any user's task could read %s; chmod it to 600", path)
		}
	}
	return nil
}

// checkMayShareAccount fails if tasks under the tracker's own account could get a
// key that is worth more than a TaskTracker's.
func (p userPolicy) checkMayShareAccount() error {
	for _, path := range p.keyFiles() {
		var stat unix.Stat_t
		if strings.HasPrefix(filepath.Base(path), string(rpc.RoleTaskTracker)+"-") || unix.Stat(path, &stat) != nil {
			continue
		}
		if int(stat.Uid) == os.Geteuid() || unix.Access(path, unix.R_OK) == nil {
			return fmt.Errorf("%s lets other users' tasks run as %s, who can read %s; move that key to another account or host, or run the TaskTracker as root",
				conf.TrackerUsers.Name, p.own, path)
		}
	}
	return nil
}

// accountOf returns the account for a user's tasks, or why there is none.
func (p userPolicy) accountOf(ctx context.Context, user string) (own account.Account, err error) {
	switch err := p.Check(user); {
	case err != nil || p.own == "" || p.own == user:
		return own, err
	case !p.switches:
		return own, p.checkMayShareAccount()
	}
	found, err := account.Lookup(ctx, user)
	switch {
	case errors.Is(err, account.ErrUnknown):
		return own, fmt.Errorf("its host has no account called %s; make one there", user)
	case err != nil:
		return own, fmt.Errorf("it cannot look up the account %s: %w", user, err)
	case found.IDs().Uid == 0 && p.NoRoot:
		return own, p.Check(rpc.RootUser)
	}
	return found, nil
}

// admit returns the account for a user's tasks, if they can run under it here.
func (t *Tracker) admit(ctx context.Context, user string) (account.Account, error) {
	as, err := t.users.accountOf(ctx, user)
	if err != nil || as.IsOwn() {
		return as, err
	}
	if err := t.checkDirsAreGuarded(); err != nil {
		return as, err
	}
	needs := map[string]string{t.self: "install howdah elsewhere"}
	for _, d := range t.disks.All() {
		if !d.State().Failed() {
			needs[d.JobDir("")] = "change " + conf.LocalDir.Name
		}
	}
	return as, as.Do(func() error {
		for path, remedy := range needs {
			// Any other fault is the disk's, and is dealt with as such.
			if err := unix.Faccessat(unix.AT_FDCWD, path, unix.X_OK, unix.AT_EACCESS); errors.Is(err, unix.EACCES) {
				return fmt.Errorf("%s cannot reach %s; chmod o+x it and the directories above it, or %s", user, path, remedy)
			}
		}
		return nil
	})
}

// admitJob finds the job's account, or declines the job, once for all its attempts.
func (t *Tracker) admitJob(j *job) error {
	j.admission.Do(func() {
		if j.declined = checkBuilt(j.Files); j.declined == nil {
			j.account, j.declined = t.admit(j.ctx, j.User)
		}
	})
	return j.declined
}

// prepareToSwitch keeps what root's shell left open from reaching users' tasks, and
// says at once if it will have to decline them.
func (t *Tracker) prepareToSwitch() {
	open, _ := os.ReadDir("/proc/self/fd") // without /proc, claimProcesses has warned
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	if err := t.checkDirsAreGuarded(); err != nil {
		t.log.WithError(err).Warn("takes no other user's job")
	}
}

// checkDirsAreGuarded fails if a job could help somebody to become root.
func (t *Tracker) checkDirsAreGuarded() error {
	for _, d := range t.disks.All() {
		if d.State().Failed() {
			continue
		}
		if err := checkGuarded(d.Dir, conf.LocalDir.Name); err != nil {
			return err
		}
	}
	return checkGuarded(conf.TaskLogDir.Get(t.conf), conf.TaskLogDir.Name)
}

func checkGuarded(dir, key string) error {
	if err := account.CheckGuarded(dir); err != nil {
		return fmt.Errorf("%w, so its rights could be misused; give that to root alone, or change %s", err, key)
	}
	return nil
}
