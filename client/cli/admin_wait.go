package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

func waitCommand() *cli.Command {
	return &cli.Command{
		Name:      "wait",
		Usage:     "wait until there is a leader that is in touch with every configured daemon, or with the one named",
		ArgsUsage: "[NAME]",
		Flags:     []cli.Flag{timeoutFlag(30 * time.Second)},
		Action:    asErrand(0, 1, waitUntilReady),
	}
}

func timeoutFlag(limit time.Duration) cli.Flag {
	return &cli.DurationFlag{Name: "timeout", Value: limit, Usage: "give up after `DURATION`; 0 is never"}
}

// An errand is an administrator's command to a running cluster.
type errand struct {
	*cli.Context
	site   *conf.Config
	leader *account
}

// asErrand is the action of a command that has from least to most operands.
func asErrand(least, most int, action func(e errand, operands []string) error) cli.ActionFunc {
	return func(cmd *cli.Context) error {
		words, site, err := operandsAndSite(cmd, least, most)
		if err != nil {
			return err
		}
		leader, err := connect(site)
		if err != nil {
			return err
		}
		defer leader.Close()
		return action(errand{cmd, site, leader}, words)
	}
}

func operandsAndSite(cmd *cli.Context, least, most int) ([]string, *conf.Config, error) {
	words, err := operands(cmd, most)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(words[:least], "") {
		return nil, nil, misuse(cmd, "want %s", cmd.Command.ArgsUsage)
	}
	site, err := loadSite()
	return words, site, err
}

func (e errand) status() (rpc.ClusterStatus, error) {
	return rpc.GetCluster.Call(e.Context.Context, e.leader, rpc.Empty{})
}

func (e errand) say(format string, args ...any) error {
	_, err := fmt.Fprintf(e.App.Writer, format+"\n", args...)
	return err
}

// await returns when the cluster's status has no obstacle, or fails at the --timeout.
func (e errand) await(trouble string, obstacleIn func(rpc.ClusterStatus) string) error {
	const shortestPause, longestPause = 20 * time.Millisecond, time.Second
	ctx, began, timeout := e.Context.Context, time.Now(), e.Duration("timeout")
	if timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	for obstacle := "no JobTracker leads"; ; {
		switch status, err := rpc.GetCluster.Call(ctx, e.leader, rpc.Empty{}); {
		case err == nil:
			if obstacle = obstacleIn(status); obstacle == "" {
				return nil
			}
		case rpc.CodeOf(err) == rpc.Unavailable:
			obstacle = err.Error()
		case ctx.Err() == nil:
			return err
		}
		if rpc.Pause(ctx, min(shortestPause+time.Since(began)/50, longestPause)) != nil {
			return fmt.Errorf("%s after %v: %s", trouble, timeout, obstacle)
		}
	}
}

func waitUntilReady(e errand, operands []string) error {
	members, err := configuredMembers(e.site)
	if err != nil {
		return err
	}
	if name := operands[0]; name != "" {
		if members = slices.DeleteFunc(members, func(m member) bool { return m.Name != name }); len(members) == 0 {
			return fmt.Errorf("no daemon is called %q; `howdah admin daemons` lists them", name)
		}
	}
	return e.await("the cluster is not ready", func(status rpc.ClusterStatus) string { return unready(members, status) })
}

// unready says which of the members cannot do their work yet, if any.
func unready(members []member, status rpc.ClusterStatus) string {
	states := map[string]string{}
	for _, t := range status.JobTrackers {
		states[t.Name] = t.State
	}
	for _, t := range status.TaskTrackers {
		if t.Heard {
			states[t.Name] = "heard"
		}
	}
	var missing []string
	for _, m := range members {
		switch state := states[m.Name]; {
		case state == "" && m.role == rpc.RoleJobTracker:
			return fmt.Sprintf("%s is not a member; run `howdah admin add-jobtracker %[1]s`, or take it out of %s", m.Name, conf.JobTrackerAddresses.Name)
		case state == rpc.Behind || state == rpc.Learning:
			return m.Name + " has yet to catch up"
		case state == "" || state == rpc.Unreachable:
			missing = append(missing, m.Name)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("%s has not heard from %s; see the daemons' logs", status.Leader, strings.Join(missing, ", "))
}
