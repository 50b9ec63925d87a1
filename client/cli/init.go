package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

const (
	maxJobTrackers  = 9
	maxTaskTrackers = 1000

	// Unless told otherwise, init looks for ports here: below those that the
	// system lends to outgoing connections, which could take one at any time.
	firstDefaultPort = 7150
	lastDefaultPort  = 32767
	lastPort         = 65535
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "write the configuration and keys of a cluster on this host",
		ArgsUsage: "DIR",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "jobtrackers", Value: 1, Usage: "`N` JobTrackers; three survive the loss of one"},
			&cli.IntFlag{Name: "tasktrackers", Value: 1, Usage: "`N` TaskTrackers"},
			&cli.IntFlag{
				Name: "base-port", Usage: "give the daemons consecutive ports from `P`",
				DefaultText: fmt.Sprintf("the first free ones from %d", firstDefaultPort),
			},
		},
		Action: runInit,
	}
}

func runInit(cmd *cli.Context) error {
	dir, err := soleOperand(cmd)
	if err != nil {
		return err
	}
	jobTrackers, taskTrackers, basePort := cmd.Int("jobtrackers"), cmd.Int("tasktrackers"), cmd.Int("base-port")
	daemons := jobTrackers + taskTrackers
	switch {
	case dir == "":
		return misuse(cmd, "name the directory to make")
	case jobTrackers < 1 || jobTrackers > maxJobTrackers:
		return fmt.Errorf("--jobtrackers is %d; want 1 to %d", jobTrackers, maxJobTrackers)
	case taskTrackers < 1 || taskTrackers > maxTaskTrackers:
		return fmt.Errorf("--tasktrackers is %d; want 1 to %d", taskTrackers, maxTaskTrackers)
	case cmd.IsSet("base-port") && (basePort < 1 || basePort > lastPort+1-daemons):
		return fmt.Errorf("--base-port is %d; for %d daemons want 1 to %d", basePort, daemons, lastPort+1-daemons)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if err := requireEmpty(dir); err != nil {
		return err
	}

	from, to := firstDefaultPort, lastDefaultPort
	if cmd.IsSet("base-port") {
		from, to = basePort, basePort+daemons-1
	}
	addresses, err := freeAddresses(daemons, from, to)
	if err != nil {
		return fmt.Errorf("%w with --base-port", err)
	}
	if err := createCluster(dir, addresses[:jobTrackers], addresses[jobTrackers:]); err != nil {
		return fmt.Errorf("cannot make a cluster in %s: %w", dir, err)
	}
	_, err = fmt.Fprintf(cmd.App.Writer, nextSteps, addresses[0], addresses[daemons-1],
		shellWord(dir), scriptPath("start-mapred.sh"), shellWord(os.Args[0]), scriptPath("stop-mapred.sh"))
	return err
}

const nextSteps = `The cluster is configured, on %s to %s. Next:

  export HOWDAH_CONF_DIR=%s
  %s
  %s jar examples wordcount IN OUT
  %s
`

// scriptPath says how to run one of the scripts, which lie beside an installed
// binary, and in ../scripts in a checkout.
func scriptPath(name string) string {
	if binary, err := os.Executable(); err == nil {
		for _, place := range []string{".", "../scripts"} {
			path := filepath.Join(filepath.Dir(binary), place, name)
			if _, err := os.Stat(path); err == nil {
				return shellWord(path)
			}
		}
	}
	return name
}

// shellWord quotes text, if it needs it, for a command that the user may paste.
func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+:@", r)
	}
	if !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func requireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; name a new or empty directory", err)
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and init overwrites nothing; name a new or empty directory", dir)
	}
	return nil
}

// freeAddresses returns the first run of count free loopback ports in a range
// or, if there is none, why the last port that broke a run cannot be had.
func freeAddresses(count, from, to int) (run []string, obstacle error) {
	for port := from; port <= to; port++ {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
		listener, err := rpc.Listen(address)
		if err != nil {
			run, obstacle = nil, err
			continue
		}
		listener.Close()
		if run = append(run, address); len(run) == count {
			return run, nil
		}
	}
	return nil, obstacle
}

const siteTemplate = `<?xml version="1.0"?>
<!-- Made by howdah init. Every key is described in docs/configuration.md.
     Daemons read this file when they start; a job's client reads it each time.
     A relative path starts at this directory. -->
<configuration>

  <!-- The Nth address is jobtracker-N. To spread the cluster over several
       hosts, put their names here and in workers before the first start. -->
  <property>
    <name>%s</name>
    <value>%s</value>
  </property>

</configuration>
`

const workersTemplate = `# One TaskTracker a line, as HOST or HOST:PORT. The Nth is tasktracker-N,
# and proves it with keys/tasktracker-N.pem.
%s
`

// createCluster fills dir or, if that fails, removes all that it made.
func createCluster(dir string, jobTrackers, taskTrackers []string) (err error) {
	made := missingDirs(dir)
	defer func() {
		if err != nil {
			for _, path := range slices.Backward(made) {
				_ = os.Remove(path) // the first error is the one to report
			}
		}
	}()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range []struct{ name, content string }{
		{"mapred-site.xml", fmt.Sprintf(siteTemplate, conf.JobTrackerAddresses.Name, strings.Join(jobTrackers, ","))},
		{"workers", fmt.Sprintf(workersTemplate, strings.Join(taskTrackers, "\n"))},
	} {
		// Exclusive, so that of two racing inits one fails and leaves the other be.
		created, err := os.OpenFile(filepath.Join(dir, file.name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		made = append(made, created.Name())
		_, err = created.WriteString(file.content)
		if err := errors.Join(err, created.Sync(), created.Close()); err != nil {
			return err
		}
	}
	c, err := conf.Load(conf.Sources{Dir: dir})
	if err != nil {
		return err
	}
	if err := issueKeys(c); err != nil {
		return errors.Join(err, os.RemoveAll(conf.KeysDir.Get(c)))
	}
	return nil
}

// missingDirs lists the directories that making dir would make, outermost first.
func missingDirs(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return append(missingDirs(filepath.Dir(dir)), dir)
}

// issueKeys makes an authority, and credentials for the user and each daemon.
func issueKeys(c *conf.Config) error {
	members, err := configuredMembers(c)
	if err != nil {
		return err
	}
	authority, err := rpc.NewAuthority(conf.KeysDir.Get(c))
	if err != nil {
		return err
	}
	for _, m := range members {
		if err := authority.Issue(m.Name, rpc.Peer{Name: m.Name, Role: m.role}); err != nil {
			return err
		}
	}
	return authority.Issue(rpc.UserHolder, rpc.Peer{Name: conf.UserName(), Role: rpc.RoleUser})
}
