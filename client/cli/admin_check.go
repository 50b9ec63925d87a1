package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// checkWidth TaskTrackers are checked at once.
const checkWidth = 64

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "prove that each TaskTracker takes your jobs, and can read and write the staging directory as you",
		ArgsUsage: "[DIR...]",
		Description: "Each DIR is tried too: name those that will hold your jobs' output.\n" +
			"It fails if anything is wrong with any TaskTracker.",
		Action: runCheck,
	}
}

func runCheck(cmd *cli.Context) (err error) {
	if cmd.NArg() >= rpc.MaxTrialDirs {
		return misuse(cmd, "name at most %d directories", rpc.MaxTrialDirs-1)
	}
	c, err := loadSite()
	if err != nil {
		return err
	}
	dirs := cmd.Args().Slice()
	for i := range dirs {
		if dirs[i], err = store.Resolve(c, dirs[i]); err != nil {
			return err
		}
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	staging, err := resolveStaging(c)
	if err != nil {
		return err
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == staging })
	leader, err := connect(c)
	if err != nil {
		return err
	}
	defer leader.Close()
	ctx, stop := signal.NotifyContext(cmd.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := rpc.GetCluster.Call(ctx, leader, rpc.Empty{})
	if err != nil {
		return err
	}
	trial, err := (&client.Client{Leader: leader, Site: c, StagingDir: staging}).BeginTrial(ctx, dirs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trial.End(ctx)) }()
	return reportChecks(cmd, checkTrackers(ctx, c, leader.keys, cluster, trial), append([]string{staging}, dirs...))
}

// checkTrackers returns each tracker's result, by its name.
func checkTrackers(ctx context.Context, c *conf.Config, keys *rpc.Credentials, cluster rpc.ClusterStatus, trial *client.Trial) map[string]*rpc.TrialResult {
	results := map[string]*rpc.TrialResult{}
	workers, _ := c.TaskTrackers() // a client's host need not have the list
	for _, worker := range workers {
		results[worker.Name] = &rpc.TrialResult{Faults: []string{"it has not joined the cluster; start it, or read its log on " + worker.Host()}}
	}
	var checks errgroup.Group
	checks.SetLimit(checkWidth)
	for _, status := range cluster.TaskTrackers {
		result := new(rpc.TrialResult)
		results[status.Name] = result
		checks.Go(func() (err error) {
			tracker := rpc.NewClient(status.Address, keys.Dialer(status.Address, rpc.RoleTaskTracker))
			defer tracker.Close()
			if *result, err = trial.Ask(ctx, status.Name, tracker); err != nil {
				result.Faults = []string{fmt.Sprintf("it does not answer you (%v); see that it runs, and that no firewall is in the way", err)}
			}
			if state, reason := status.State(); reason != "" {
				result.Faults = append(result.Faults, fmt.Sprintf("it is %s: %s", state, reason))
			}
			return nil
		})
	}
	_ = checks.Wait() // each failure is in its result
	return results
}

func reportChecks(cmd *cli.Context, results map[string]*rpc.TrialResult, dirs []string) error {
	failed := 0
	for _, name := range slices.SortedFunc(maps.Keys(results), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		result := results[name]
		lines := result.Faults
		if result.Declined != "" {
			lines = append(lines, "it does not take your jobs: "+result.Declined)
		}
		if len(lines) == 0 {
			lines = []string{fmt.Sprintf("ok: as %s, it reads and writes %s", result.Account, strings.Join(dirs, " and "))}
		} else {
			failed++
		}
		for _, line := range lines {
			fmt.Fprintln(cmd.App.Writer, client.Printable(name+": "+line))
		}
	}
	switch {
	case len(results) == 0:
		return errors.New("the cluster has no TaskTracker; start one")
	case failed > 0:
		return fmt.Errorf("%d of %d TaskTrackers failed the check", failed, len(results))
	}
	return nil
}
