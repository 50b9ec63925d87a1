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
		Usage:     "write the configuration and keys of a cluster",
		ArgsUsage: "DIR",
		Description: "The cluster is on this host, and listens only on loopback, unless hosts are named.\n" +
			"HOSTS have commas between them, and each may be a HOST:PORT.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "jobtrackers", Value: 1, Usage: "`N` JobTrackers; three survive the loss of one"},
			&cli.IntFlag{Name: "tasktrackers", Value: 1, Usage: "`N` TaskTrackers"},
			&cli.IntFlag{
				Name: "base-port", Usage: "give the daemons consecutive ports from `P`",
				DefaultText: fmt.Sprintf("the first free ones from %d", firstDefaultPort),
			},
			&cli.StringFlag{Name: "jobtracker-hosts", Category: severalHosts, Usage: "a JobTracker on each of `HOSTS`"},
			&cli.StringFlag{Name: "tasktracker-hosts", Category: severalHosts, Usage: "a TaskTracker on each of `HOSTS`"},
			&cli.StringFlag{Name: "staging", Category: severalHosts, Usage: "the `PATH`, or hdfs:// or s3a:// URI, where all hosts find submitted jobs"},
			&cli.StringFlag{Name: "host-dir", Category: severalHosts, Usage: "the `PATH`, on each host's own disk, for its keys, state, scratch space and logs"},
		},
		Action: runInit,
	}
}

func runInit(cmd *cli.Context) error {
	dir, err := soleOperand(cmd)
	if err != nil {
		return err
	}
	if dir == "" {
		return misuse(cmd, "name the directory to make")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if err := requireEmpty(dir); err != nil {
		return err
	}
	draw := drawOneHost
	if slices.ContainsFunc(severalHostsFlags, cmd.IsSet) {
		draw = drawSeveralHosts
	}
	plan, err := draw(cmd, dir)
	if err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		plan.allowRoot()
	}
	if err := plan.create(dir); err != nil {
		return fmt.Errorf("cannot make a cluster in %s: %w", dir, err)
	}
	_, err = fmt.Fprintf(cmd.App.Writer, "%sThe cluster is configured, on %s. Next:\n\n  export HOWDAH_CONF_DIR=%s\n  %s\n",
		plan.notice, plan.place, shellWord(dir), strings.Join(plan.nextSteps, "\n  "))
	return err
}

func drawOneHost(cmd *cli.Context, _ string) (blueprint, error) {
	jobTrackers, taskTrackers, basePort := cmd.Int("jobtrackers"), cmd.Int("tasktrackers"), cmd.Int("base-port")
	daemons := jobTrackers + taskTrackers
	switch {
	case jobTrackers < 1 || jobTrackers > maxJobTrackers:
		return blueprint{}, fmt.Errorf("--jobtrackers is %d; want 1 to %d", jobTrackers, maxJobTrackers)
	case taskTrackers < 1 || taskTrackers > maxTaskTrackers:
		return blueprint{}, fmt.Errorf("--tasktrackers is %d; want 1 to %d", taskTrackers, maxTaskTrackers)
	case cmd.IsSet("base-port") && (basePort < 1 || basePort > lastPort+1-daemons):
		return blueprint{}, fmt.Errorf("--base-port is %d; for %d daemons want 1 to %d", basePort, daemons, lastPort+1-daemons)
	}
	from, to := firstDefaultPort, lastDefaultPort
	if cmd.IsSet("base-port") {
		from, to = basePort, basePort+daemons-1
	}
	addresses, err := freeAddresses(daemons, from, to)
	if err != nil {
		return blueprint{}, fmt.Errorf("%w with --base-port", err)
	}
	return blueprint{
		jobTrackers: addresses[:jobTrackers], taskTrackers: addresses[jobTrackers:],
		place: addresses[0] + " to " + addresses[daemons-1],
		nextSteps: []string{
			scriptPath("start-mapred.sh"), shellWord(os.Args[0]) + " jar examples wordcount IN OUT", scriptPath("stop-mapred.sh"),
		},
	}, nil
}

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
