package rpc

import (
	"fmt"
	"slices"
	"strings"

	"howdah/conf"
)

// RootUser is the name of the account that may do anything.
const RootUser = "root"

// An Admission says whose jobs a TaskTracker takes. The zero value takes everyone's.
// The tracker may still decline one, as when it finds that its user has no account.
type Admission struct {
	// Only, if set, has the users' names with commas between.
	Only   string
	NoRoot bool
}

// Admits reports whether a user's jobs are taken.
func (a Admission) Admits(user string) bool {
	return (!a.NoRoot || user != RootUser) && (a.Only == "" || slices.Contains(strings.Split(a.Only, ","), user))
}

// Check says why a user's jobs are not taken, if they are not.
func (a Admission) Check(user string) error {
	switch {
	case a.Admits(user):
		return nil
	case a.NoRoot && user == RootUser:
		return fmt.Errorf("it runs no task as root; submit as another user, or set %s to true there", conf.RootAllowed.Name)
	}
	return fmt.Errorf("it takes only the jobs of %.200s; let it run as root, with %s unset, or list %s under that key", a.Only, conf.TrackerUsers.Name, user)
}
