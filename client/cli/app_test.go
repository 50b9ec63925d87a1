package cli

import (
	"errors"
	"strings"
	"testing"
)

type outcome struct {
	code           int
	stdout, stderr string
}

// invoke runs a command line in this process, with confDir as its configuration.
func invoke(t *testing.T, confDir string, args ...string) outcome {
	t.Setenv("HOWDAH_CONF_DIR", confDir)
	t.Setenv("HADOOP_CONF_DIR", "")
	var stdout, stderr strings.Builder
	code := runApp(append([]string{"howdah"}, args...), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func (o outcome) wantRefusal(t *testing.T, code int, fragment string) {
	t.Helper()
	oneLine := strings.HasPrefix(o.stderr, "howdah: ") && strings.Count(o.stderr, "\n") == 1
	if o.code != code || o.stdout != "" || !oneLine || !strings.Contains(o.stderr, fragment) {
		t.Errorf("got %+v, want code %d and only a line that says %q", o, code, fragment)
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	for line, want := range map[string]struct {
		code     int
		fragment string
	}{
		"frobnicate":                  {1, "unknown command \"frobnicate\"; see `howdah --help`"},
		"--frobnicate":                {1, "-frobnicate"},
		"version now":                 {1, `unexpected argument "now"`},
		"admin frobnicate":            {1, "see `howdah admin --help`"},
		"admin status --xml":          {1, "see `howdah admin status --help`"},
		"admin leader":                {1, "no cluster is configured"},
		"jobtracker":                  {1, "no cluster is configured"},
		"tasktracker a b":             {1, `unexpected argument "b"`},
		"tasktracker --ready-fd 1000": {1, "not an inherited descriptor"},
		"init":                        {1, "name the directory"},
		"job -list":                   {1, "no cluster is configured"},
		"job":                         {255, "usage: howdah job"},
		"job -list some":              {255, "usage: howdah job"},
		"job -status":                 {255, "usage: howdah job"},
		"job -kill 17":                {255, `"17" is not a job id`},
	} {
		t.Run(line, func(t *testing.T) {
			invoke(t, "", strings.Fields(line)...).wantRefusal(t, want.code, want.fragment)
		})
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"":                "tasktracker",
		"admin":           "leader",
		"init --help":     "--base-port",
		"init DIR --help": "--base-port",
		"job -help":       "-status ID",
		"version":         "Hadoop 3.4.2 (howdah " + version + ")\n",
	} {
		if got := invoke(t, "", strings.Fields(line)...); got.code != 0 || got.stderr != "" || !strings.Contains(got.stdout, want) {
			t.Errorf("%q: got %+v, want %q", line, got, want)
		}
	}
}

func TestErrorLineStaysOnePlainLine(t *testing.T) {
	got := errorLine(errors.Join(errors.New("bad\x1b[2J\tname\u202e\xff"), errors.New("café\r\n")))
	if want := "bad\ufffd[2J name\ufffd\ufffd; café"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
