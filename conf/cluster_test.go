package conf

import (
	"slices"
	"testing"
)

func TestJobTrackers(t *testing.T) {
	two := []Daemon{{"jobtracker-1", "a:1"}, {"jobtracker-2", "[::1]:2"}}
	addresses := Setting{"mapred.job.tracker", "a:1,\n [::1]:2"}
	for name, test := range map[string]struct {
		settings []Setting
		want     []Daemon
	}{
		"nothing set":         {nil, nil},
		"listed":              {[]Setting{addresses}, two},
		"the local framework": {[]Setting{addresses, {Framework.Name, "local"}}, nil},
		"YARN, and listed":    {[]Setting{addresses, {Framework.Name, "yarn"}}, two},
	} {
		got, err := mustLoad(t, Sources{Settings: test.settings}).JobTrackers()
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, test.want)
		}
	}
	_, err := mustLoad(t, Sources{Settings: []Setting{{Framework.Name, "yarn"}}}).JobTrackers()
	wantError(t, err, "YARN", JobTrackerAddresses.Name)
}

func TestWorkersFile(t *testing.T) {
	dir := files{"workers": "\ufeff# hosts\r\nnode1\r\n\r\n  node1:9 # a second one\r\n[::1]:9"}.write(t)
	got, err := mustLoad(t, Sources{Dir: dir}).TaskTrackers()
	want := []Daemon{{"tasktracker-1", "node1:" + DefaultTaskTrackerPort}, {"tasktracker-2", "node1:9"}, {"tasktracker-3", "[::1]:9"}}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
	if host := got[2].Host(); host != "::1" {
		t.Errorf("the last host is %q", host)
	}
}

func TestBrokenWorkersFile(t *testing.T) {
	for content, want := range map[string]string{
		"a\nb c":    "line 2",
		"a:0":       "line 1",
		"a:port":    "line 1",
		"-v":        "line 1", // ssh would take it for an option
		"a\na:7160": "listed twice",
	} {
		_, err := mustLoad(t, Sources{Dir: files{"workers": content}.write(t)}).TaskTrackers()
		wantError(t, err, "workers", want)
	}
	_, err := mustLoad(t, Sources{Dir: t.TempDir()}).TaskTrackers()
	wantError(t, err, "workers")
	_, err = new(Config).TaskTrackers()
	wantError(t, err, "HOWDAH_CONF_DIR")
}
