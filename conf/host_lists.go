package conf

import (
	"fmt"
	"net"
	"slices"
	"strings"
)

// maxHostsText keeps both lists within one entry of the JobTrackers' log.
const maxHostsText = 240 << 10

// HostLists is what the hosts and hosts.exclude files say. An entry is a HOST, a
// HOST:PORT or a TaskTracker's name, in lower case, and each list is sorted.
type HostLists struct{ Include, Exclude []string }

// HostLists reads the two files, where they are configured.
func (c *Config) HostLists() (lists HostLists, err error) {
	if lists.Include, err = c.readHosts(HostsFile); err == nil {
		lists.Exclude, err = c.readHosts(HostsExcludeFile)
	}
	return lists, err
}

func (c *Config) readHosts(key PathKey) (entries []string, err error) {
	if !key.IsGiven(c) {
		return nil, nil
	}
	path, size := key.Get(c), 0
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file that %s names: %w", key.Name, err)
	}
	for i, line := range strings.Split(strings.ToLower(string(text)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		for entry := range strings.FieldsSeq(line) {
			if !hostName.MatchString(entry) && !isAddress(entry) {
				return nil, fmt.Errorf("%s, line %d: %+.80q is not a HOST, a HOST:PORT or a TaskTracker's name; put spaces or line ends between them", path, i+1, entry)
			}
			if size += len(entry) + 2; size > maxHostsText {
				return nil, fmt.Errorf("%s has more than %d KiB of names; use shorter ones, or the other list", path, maxHostsText>>10)
			}
			entries = append(entries, entry)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), nil
}

// Equal reports whether two pairs of lists say the same.
func (l HostLists) Equal(other HostLists) bool {
	return slices.Equal(l.Include, other.Include) && slices.Equal(l.Exclude, other.Exclude)
}

// Admits reports whether the lists let a TaskTracker have tasks.
func (l HostLists) Admits(tracker Daemon) bool {
	in := func(list []string) bool {
		return slices.ContainsFunc(tracker.Aliases(), func(alias string) bool {
			_, found := slices.BinarySearch(list, alias)
			return found
		})
	}
	return (len(l.Include) == 0 || in(l.Include)) && !in(l.Exclude)
}

// Aliases returns the entries by which HostLists may name the daemon.
func (d Daemon) Aliases() []string {
	address := strings.ToLower(d.Address)
	host, _, _ := net.SplitHostPort(address) // "" matches no entry
	return []string{strings.ToLower(d.Name), address, host}
}
