package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

var (
	//go:embed new_main.go.txt
	skeletonMain string
	//go:embed new_main_test.go.txt
	skeletonTest string
)

func newCommand() *cli.Command {
	return &cli.Command{
		Name:        "new",
		Usage:       "start a job: write a Go module with a word count and its test",
		ArgsUsage:   "DIR",
		Description: "DIR must be new or empty. The module uses the job API that came with this howdah.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "source", Usage: "the `DIR` of howdah's source, if this binary was moved away from it"},
		},
		Action: runNew,
	}
}

func runNew(cmd *cli.Context) error {
	dir, err := soleOperand(cmd)
	if err != nil {
		return err
	} else if dir == "" {
		return misuse(cmd, "name a directory for the job")
	}
	source, err := findSource(cmd.String("source"))
	if err != nil {
		return err
	}
	if err := writeModule(dir, source); err != nil {
		return err
	}
	fmt.Fprintf(cmd.App.Writer, "Wrote a job in %s. In that directory:\n\n"+
		"  go test                      tests it\n"+
		"  howdah jar . main.go out     counts the words of main.go into out/\n"+
		"  go doc howdah/client/mapred  describes the API\n\n"+
		"The tutorial is %s\n", dir, filepath.Join(source, "docs", "tutorial.md"))
	return nil
}

// findSource returns the root of the howdah module: the one given, or else that of
// the installation or the checkout in whose bin this program lies.
func findSource(given string) (string, error) {
	places := []string{given}
	if given == "" {
		self, err := os.Executable()
		if err == nil {
			self, err = filepath.EvalSymlinks(self)
		}
		if err != nil {
			return "", err
		}
		bin := filepath.Dir(self)
		places = []string{filepath.Join(bin, "..", "share", "howdah"), filepath.Dir(bin), bin}
	}
	for _, place := range places {
		if _, err := os.Stat(filepath.Join(place, "client", "mapred", "job.go")); err == nil {
			return filepath.Abs(place)
		}
	}
	return "", fmt.Errorf("the job API's source is not in %s; `make install` puts it in PREFIX/share/howdah, and --source names another place", places[0])
}

func writeModule(dir, source string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("%s is not empty; name a new directory", dir)
		}
	}
	absolute, absErr := filepath.Abs(dir)
	goMod, modErr := os.ReadFile(filepath.Join(source, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(source, "go.sum"))
	if err := errors.Join(absErr, modErr, sumErr); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"go.mod": jobModule(filepath.Base(absolute), source, string(goMod)), "go.sum": string(goSum),
		"main.go": skeletonMain, "main_test.go": skeletonTest,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

var (
	goDirective  = regexp.MustCompile(`(?m)^go \S+`)
	requirement  = regexp.MustCompile(`(?m)^(?:\t|require )(\S+ v\S+)`)
	unfitForPath = regexp.MustCompile(`[^a-zA-Z0-9]+`)
)

// jobModule returns a job's go.mod. It requires all that howdah's does, so that
// whichever of the API's packages the job imports, it needs no `go mod tidy`.
func jobModule(name, source, howdahsOwn string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "module %s\n\n%s\n\nrequire howdah v0.0.0\n\nreplace howdah => %q\n\nrequire (\n",
		strings.TrimRight("example/"+strings.Trim(unfitForPath.ReplaceAllString(name, "-"), "-"), "/"), goDirective.FindString(howdahsOwn), source)
	for _, match := range requirement.FindAllStringSubmatch(howdahsOwn, -1) {
		fmt.Fprintf(&text, "\t%s // indirect\n", match[1])
	}
	return text.String() + ")\n"
}
