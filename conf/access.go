package conf

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Access says who may do what in a cluster. With the zero Access, users may do
// anything to any job.
type Access struct {
	Enabled        bool
	Administrators ACL
	Queues         map[string]QueueAccess
	// Groups has the groups of the users for whom the system is not to be asked.
	Groups map[string][]string
}

// QueueAccess says who may submit to a queue, and who may view and change its jobs.
type QueueAccess struct{ Submitters, Administrators ACL }

// An ACL is a list of users and groups. The zero ACL admits nobody.
type ACL struct{ Users, Groups []string }

const everyone = "*"

var spacedComma = regexp.MustCompile(`\s*,\s*`)

// ParseACL reads Hadoop's form: users, a space, and groups. Unlike Hadoop it does not
// take "ann, bob", or a value on a line of its own, to name a group.
func ParseACL(text string) (acl ACL, err error) {
	text = spacedComma.ReplaceAllString(text, ",")
	lists := strings.Fields(text)
	if len(lists) > 2 {
		return acl, errors.New(`want "USER,USER GROUP,GROUP", with only a space before groups that stand alone, or "*"`)
	}
	if len(lists) == 1 && strings.HasPrefix(text, " ") && !strings.Contains(text, "\n") {
		return ACL{Groups: namesIn(lists[0])}, nil
	}
	lists = append(lists, "", "")
	return ACL{Users: namesIn(lists[0]), Groups: namesIn(lists[1])}, nil
}

func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// Admits reports whether the list has the user. It asks for their groups only if it must.
func (acl ACL) Admits(user string, groupsOf func(user string) []string) bool {
	if slices.Contains(acl.Users, user) || slices.Contains(acl.Users, everyone) || slices.Contains(acl.Groups, everyone) {
		return true
	}
	return len(acl.Groups) > 0 && slices.ContainsFunc(groupsOf(user), func(group string) bool { return slices.Contains(acl.Groups, group) })
}

func groupsByUser(text string) (map[string][]string, error) {
	groups := map[string][]string{}
	for entry := range strings.SplitSeq(strings.Join(strings.Fields(text), ""), ";") {
		user, list, found := strings.Cut(entry, "=")
		if found && user != "" {
			groups[user] = namesIn(list)
		} else if entry != "" {
			return nil, errors.New("want USER=GROUP,GROUP;USER=GROUP")
		}
	}
	return groups, nil
}

func (c *Config) readAccess(queues *sheet) Access {
	access := Access{Enabled: ACLsEnabled.Get(c), Administrators: Administrators.Get(c), Groups: StaticGroups.Get(c), Queues: map[string]QueueAccess{}}
	for _, name := range QueueNames.Get(c) {
		access.Queues[name] = QueueAccess{
			Submitters:     readSheet(queues, ParseACL, ACL{Users: []string{everyone}}, name+".acl-submit-job"),
			Administrators: readSheet(queues, ParseACL, ACL{}, name+".acl-administer-jobs"),
		}
	}
	return access
}
