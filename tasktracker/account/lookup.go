package account

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"howdah/tasktracker/proctree"
)

const (
	// lookupPatience allows for a directory server that has to fail over.
	lookupPatience = 30 * time.Second
	// noSuchKey is an exit code of getent.
	noSuchKey = 2
)

// ErrUnknown means that this machine has no account of a name.
var ErrUnknown = errors.New("there is no such account")

// Lookup finds an account. It asks the system's programs, since without cgo Go
// sees only /etc/passwd, and not the accounts that come from LDAP or sssd.
func Lookup(ctx context.Context, name string) (Account, error) {
	if name == "" || strings.HasPrefix(name, "-") {
		return Account{}, ErrUnknown
	}
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	entry, err := proctree.Output(exec.CommandContext(ctx, "getent", "passwd", name))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == noSuchKey {
		return Account{}, ErrUnknown
	} else if err != nil {
		return Account{}, fmt.Errorf("getent failed: %w", err)
	}
	// getent also answers to a number, and sssd to other spellings.
	fields := strings.Split(strings.TrimSpace(entry), ":")
	if len(fields) < 7 || fields[0] != name {
		return Account{}, ErrUnknown
	}
	groups, err := proctree.Output(exec.CommandContext(ctx, "id", "-G", name))
	if err != nil {
		return Account{}, fmt.Errorf("id failed: %w", err)
	}
	var ids []uint32
	for _, text := range append([]string{fields[2], fields[3]}, strings.Fields(groups)...) {
		// The greatest number tells the system to leave an id as it is, which is root's.
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil || id == 1<<32-1 {
			return Account{}, fmt.Errorf("%q is no user or group id", text)
		}
		ids = append(ids, uint32(id))
	}
	return Account{name: name, home: fields[5], ids: &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}}, nil
}
