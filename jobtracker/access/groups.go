package access

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	groupsLifetime = time.Minute
	// lookupTimeout leaves time to answer before the caller gives up.
	lookupTimeout = 3 * time.Second
)

// systemGroups remembers users' groups on this host. It runs `id`, since without
// cgo Go reads only /etc/group, and would miss those in LDAP.
type systemGroups struct {
	mu      sync.Mutex
	lookups map[string]lookup
}

type lookup struct {
	began  time.Time
	groups func() []string
}

// of returns no group for a user whom the system does not know.
func (s *systemGroups) of(user string) []string {
	s.mu.Lock()
	if s.lookups == nil {
		s.lookups = map[string]lookup{}
	}
	if time.Since(s.lookups[user].began) > groupsLifetime {
		s.lookups[user] = lookup{time.Now(), sync.OnceValue(func() []string { return askSystem(user) })}
	}
	groups := s.lookups[user].groups
	s.mu.Unlock()
	return groups()
}

func askSystem(user string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	// A name may have spaces, as in "domain users", so only GNU's -z parts them safely.
	names, _ := exec.CommandContext(ctx, "id", "-Gnz", "--", user).Output() // it fails if one group has no name
	if len(names) > 0 {
		return strings.Split(strings.TrimSuffix(string(names), "\x00"), "\x00")
	}
	names, _ = exec.CommandContext(ctx, "id", "-Gn", "--", user).Output()
	return strings.Fields(string(names))
}
