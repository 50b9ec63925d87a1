package conf

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

func hostLists(t *testing.T, include, exclude string) (HostLists, error) {
	t.Helper()
	dir := files{"hosts": include, "hosts.exclude": exclude}.write(t)
	return mustLoad(t, Sources{Dir: dir, Settings: []Setting{{"mapred.hosts", "hosts"}, {"mapred.hosts.exclude", "hosts.exclude"}}}).HostLists()
}

func TestHostsFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	const clean = "node2\nnode3:7161\ntasktracker-9\n"
	for _, saved := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"), inUTF16(binary.LittleEndian, clean),
		"# going\n\tNODE2 node3:7161 # for repair\rtasktracker-9",
	} {
		lists, err := hostLists(t, "node1 node2 node3", saved)
		if err != nil {
			t.Fatal(err)
		}
		for tracker, want := range map[Daemon]bool{
			{"tasktracker-1", "Node1:7160"}: true, {"tasktracker-2", "node2:7160"}: false, {"tasktracker-3", "node3:7160"}: true,
			{"tasktracker-4", "node3:7161"}: false, {"tasktracker-5", "node4:7160"}: false, {"tasktracker-9", "node1:7161"}: false,
		} {
			if lists.Admits(tracker) != want {
				t.Errorf("%q admits %v: %v", saved, tracker, !want)
			}
		}
	}
	_, err := hostLists(t, "", "node1\nnode2,node3")
	wantError(t, err, "hosts.exclude, line 2", "node2,node3")
	_, err = hostLists(t, strings.Repeat("a-long-name\n", 30_000), "")
	wantError(t, err, "more than 240 KiB")
}

func TestNamedDaemonsKeepTheirNamesWhenOneGoes(t *testing.T) {
	c := mustLoad(t, Sources{
		Dir:      files{"workers": "a\ntasktracker-3 = c\nd\n"}.write(t),
		Settings: []Setting{{JobTrackerAddresses.Name, "a:1, jobtracker-3=c:1, d:1"}},
	})
	jobTrackers, _ := c.JobTrackers()
	taskTrackers, err := c.TaskTrackers()
	want := []Daemon{
		{"jobtracker-1", "a:1"},
		{"jobtracker-3", "c:1"},
		{"jobtracker-4", "d:1"},
		{"tasktracker-1", "a:7160"},
		{"tasktracker-3", "c:7160"},
		{"tasktracker-4", "d:7160"},
	}
	if got := slices.Concat(jobTrackers, taskTrackers); !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = jobTrackerList("jobtracker-2=a:1,jobtracker-1=b:1,c:1")
	wantError(t, err, "two daemons would be called jobtracker-2")
	_, err = jobTrackerList("head=a:1")
	wantError(t, err, "a name like jobtracker-1")
}
