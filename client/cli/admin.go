package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
)

func adminCommand() *cli.Command {
	return &cli.Command{
		Name:   "admin",
		Usage:  "inspect and manage the configured cluster",
		Action: requireSubcommand,
		Subcommands: append([]*cli.Command{{
			Name:   "leader",
			Usage:  "print the leading JobTracker's name; fail if there is none",
			Action: withSite(printLeader),
		}, {
			Name:   "status",
			Usage:  "print the state of every daemon",
			Flags:  []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print JSON"}},
			Action: withSite(printClusterStatus),
		}, checkCommand(), {
			Name:   "daemons",
			Usage:  "print each configured daemon's name and host, without asking the cluster",
			Action: withSite(printDaemons),
		}, waitCommand(), issueCommand(), renewCommand(), revokeCommand(), certificatesCommand(), settingCommand()}, operationCommands()...),
	}
}

func withSite(action func(*cli.Context, *conf.Config) error) cli.ActionFunc {
	return withoutOperands(func(cmd *cli.Context) error {
		c, err := loadSite()
		if err != nil {
			return err
		}
		return action(cmd, c)
	})
}

func clusterStatus(ctx context.Context, c *conf.Config) (rpc.ClusterStatus, error) {
	leader, err := connect(c)
	if err != nil {
		return rpc.ClusterStatus{}, err
	}
	defer leader.Close()
	return rpc.GetCluster.Call(ctx, leader, rpc.Empty{})
}

func printLeader(cmd *cli.Context, c *conf.Config) error {
	status, err := clusterStatus(cmd.Context, c)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.App.Writer, status.Leader)
	return err
}

func printClusterStatus(cmd *cli.Context, c *conf.Config) error {
	status, err := clusterStatus(cmd.Context, c)
	if err != nil {
		return err
	}
	status.Notices = append(status.Notices, usersNotices(cmd, c)...)
	if !cmd.Bool("json") {
		workers, _ := c.TaskTrackers() // a client's host need not have the list
		return writeClusterStatus(cmd.App.Writer, status, workers)
	}
	if status.TaskTrackers == nil {
		status.TaskTrackers = []rpc.TaskTrackerStatus{} // [], which a script can loop over, and not null
	}
	encoder := json.NewEncoder(cmd.App.Writer)
	encoder.SetIndent("", "  ")
	return encoder.Encode(status)
}

func writeClusterStatus(w io.Writer, status rpc.ClusterStatus, workers []conf.Daemon) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Leader: %s (term %d)\nLive jobs: %d\n", status.Leader, status.Term, status.LiveJobs)
	fmt.Fprint(table, "\nJOBTRACKER\tADDRESS\tSTATE\n")
	for _, t := range status.JobTrackers {
		fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, t.Address, t.State)
	}
	fmt.Fprint(table, "\nTASKTRACKER\tADDRESS\tSTATE\tRACK\tMAPS\tREDUCES\n")
	for _, t := range status.TaskTrackers {
		state, _ := t.State()
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d/%d\t%d/%d\n",
			t.Name, client.Printable(t.Address), state, client.Printable(t.Rack),
			t.RunningMaps, t.MapSlots, t.RunningReduces, t.ReduceSlots)
	}
	for _, worker := range workers {
		if !slices.ContainsFunc(status.TaskTrackers, func(t rpc.TaskTrackerStatus) bool { return t.Name == worker.Name }) {
			state := "down"
			if slices.Contains(status.Drained, worker.Name) {
				state += "," + rpc.Drained
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t-\t-\t-\n", worker.Name, worker.Address, state)
		}
	}
	for _, t := range status.TaskTrackers {
		if state, reason := t.State(); reason != "" {
			fmt.Fprintf(table, "\n%s is %s: %s\n", t.Name, state, client.Printable(reason))
		}
	}
	for _, notice := range status.Notices {
		fmt.Fprintf(table, "\nNotice: %s\n", notice)
	}
	return table.Flush()
}

func printDaemons(cmd *cli.Context, c *conf.Config) error {
	members, err := configuredMembers(c)
	if err != nil {
		return err
	}
	for _, m := range members {
		if _, err := fmt.Fprintln(cmd.App.Writer, m.Name, m.Host()); err != nil {
			return err
		}
	}
	return nil
}
