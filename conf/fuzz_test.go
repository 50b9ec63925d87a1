package conf

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzAnyFileLoadsOrIsRefused(f *testing.F) {
	names := []string{"mapred-site.xml", "workers", "fair-scheduler.xml", capacityFile, "mapred-queue-acls.xml"}
	f.Add(0, site(prop("a", "${b}x"), finalProp("b", "${user.name}"), prop("mapred.queue.names", "a, b")))
	f.Add(0, site(prop("a", "${a}${a}")))
	f.Add(1, "\ufeffone:7160 # first\r\n[::1]:9\n")
	f.Add(2, `<allocations><pool name="a"><minMaps>2</minMaps><weight>1.5</weight></pool><user name="u"><maxRunningJobs>1</maxRunningJobs></user></allocations>`)
	f.Add(3, site(prop("mapred.capacity-scheduler.queue.default.capacity", "50")))
	f.Add(4, site(prop("mapred.queue.default.acl-submit-job", "ann,bob staff")))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, which int, content string) {
		path := filepath.Join(dir, names[uint(which)%uint(len(names))])
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = os.Remove(path) }()
		for _, scheduler := range []string{FairScheduler, CapacityScheduler} {
			c, err := Load(Sources{Dir: dir, Settings: []Setting{{Scheduler.Name, scheduler}}})
			if err != nil {
				return
			}
			// A Config is checked whole, so nothing that reads one may panic.
			_, _ = c.LoadSharing()
			_, _ = c.TaskTrackers()
			if again, err := FromValues(c.Values()); err != nil || !maps.Equal(again.Values(), c.Values()) {
				t.Fatalf("the settings cannot be passed on to a task: %v", err)
			}
		}
	})
}

func FuzzEveryKeyTakesOrRefusesAValueWithinOneLine(f *testing.F) {
	for _, value := range []string{"", " 12 ", "true", "1e9", "64m", "a:1,b:2", "hdfs://nn/x", "u=g,h;v=", "(", "a\nb"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for name := range registry {
			if _, err := FromValues(map[string]string{name: value}); err != nil && strings.Contains(err.Error(), "\n") {
				t.Fatalf("%q", err)
			}
		}
	})
}

func FuzzAnACLAdmitsOnlyWhomItNames(f *testing.F) {
	f.Add("ann, bob staff", "bob")
	f.Add(" staff", "staff")
	f.Add("\n  ann\n", "an")
	f.Fuzz(func(t *testing.T, text, user string) {
		acl, _ := ParseACL(text)
		named := slices.Contains(strings.Fields(strings.ReplaceAll(text, ",", " ")), user) || strings.Contains(text, everyone)
		if acl.Admits(user, func(string) []string { return nil }) && !named {
			t.Fatalf("%q admits %q", text, user)
		}
	})
}
