package cluster

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A block of the tutorial is commands, what they print, or the file named just before it.
var tutorialBlock = regexp.MustCompile("(?s)(?:`([\\w.]+)`:\n\n)?```(sh|go|text)\n(.*?)```")

func TestTutorialRunsAsWritten(t *testing.T) {
	c := newCluster(t, 1, 2) // for its ports, and to stop what the tutorial starts
	must(t, os.RemoveAll(c.path(confDir)))
	tutorial, err := os.ReadFile(filepath.Join(checkout, "docs", "tutorial.md"))
	must(t, err)
	source, err := filepath.Abs(checkout)
	must(t, err)

	user := c.with("HOWDAH_CONF_DIR=", "CHECKOUT="+source, "PATH="+installed("")+":"+os.Getenv("PATH"), "STATE="+c.path("state"),
		"CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off", "GOFLAGS=-vet=off -ldflags=-s "+os.Getenv("GOFLAGS"))
	c.write("state", "")
	var printed string
	enter := func(commands string) {
		c.write("step", "#!/usr/bin/env bash\nset -e\nexec 2>&1\n. \"$STATE\"\n"+commands+`{ export -p; printf 'cd %q\n' "$PWD"; } >"$STATE"`)
		printed += user.start(c.path("step")).succeeds()
	}
	// The installed source is in a new place each time, so Go would compile it all again.
	enter("howdah new whole\n(cd whole && go list -deps -test . howdah/client/mapred/... >/dev/null)\n")
	asRun := strings.NewReplacer("howdah new ", `howdah new --source "$CHECKOUT" `, "17100", strconv.Itoa(c.basePort))
	for i, block := range tutorialBlock.FindAllStringSubmatch(string(tutorial), -1) {
		switch name, text := block[1], block[3]; block[2] {
		case "sh":
			enter(asRun.Replace(text))
		case "go":
			c.write("views/"+name, text)
		default:
			wantAll(t, printed, text)
		}
		if i == 0 { // the new module's own test, which the tutorial goes on to replace
			enter("go test\n")
		}
	}
	wantAll(t, printed, "broken.log, byte 0", `"record":"oops"`, "SUCCEEDED", "_r_000000_0.cpu.pprof")
}
