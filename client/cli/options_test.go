package cli

import (
	"slices"
	"strings"
	"testing"

	"howdah/conf"
)

func TestGenericOptionsStandAnywhere(t *testing.T) {
	t.Setenv("HOWDAH_CONF_DIR", t.TempDir())
	c, rest, err := parseGenericOptions([]string{
		"-Dmapred.reduce.tasks=2", "job", "-D", "mapreduce.job.reduces=3", "-D", "mine=a=b,\tc", "-D", "mapreduce.framework.name=local",
		"in", "-jt", "127.0.0.1:1", "--", "-D", "out",
	})
	if err != nil {
		t.Fatal(err)
	}
	jobTrackers, err := c.JobTrackers()
	if !slices.Equal(rest, []string{"job", "in", "-D", "out"}) || conf.Reduces.Get(c) != 3 || c.Lookup("mine") != "a=b,\tc" || len(jobTrackers) != 1 {
		t.Errorf("got arguments %q, settings %q, JobTrackers %v, %v", rest, c.Values(), jobTrackers, err)
	}
}

func TestBadGenericOptionsAreNamed(t *testing.T) {
	t.Setenv("HOWDAH_CONF_DIR", t.TempDir())
	for args, want := range map[string]string{
		"-D":                  "-D needs a value",
		"-D reduces":          "KEY=VALUE",
		"-D io.sort.mb=lots":  `io.sort.mb is "lots": want a number`,
		"-files a.txt":        "does not support -files",
		"-conf /no/such/file": "/no/such/file",
	} {
		if _, _, err := parseGenericOptions(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
