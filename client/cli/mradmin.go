package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/rpc"
)

func mradminCommand() *cli.Command {
	return verbCommand("mradmin", "change the configured cluster while it runs", []verb{
		{"-refreshQueues", "have the leader read the queues' and the scheduler's files now, and say what is wrong with them", refreshQueues},
		{"-refreshNodes", "have the leader read its hosts and hosts.exclude files, and decommission the TaskTrackers that they rule out", refreshNodes},
	})
}

func refreshQueues([]string) (request, error) {
	return func(ctx context.Context, s *session) error {
		idle, err := rpc.RefreshQueues.Call(ctx, s, rpc.Empty{})
		if len(idle) > 0 {
			fmt.Fprintf(s.log, "howdah: warning: no effect: %s; docs/scheduling.md lists the settings\n", client.Printable(strings.Join(idle, ", ")))
		}
		return err
	}, nil
}

func refreshNodes([]string) (request, error) {
	return func(ctx context.Context, s *session) error {
		report, err := rpc.RefreshNodes.Call(ctx, s, rpc.Empty{})
		if err != nil {
			return err
		}
		if len(report.Unmatched) > 0 {
			fmt.Fprintf(s.log, "howdah: warning: no running TaskTracker is known as %s; `howdah admin status` shows their names and addresses\n",
				client.Printable(strings.Join(report.Unmatched, ", ")))
		}
		_, err = fmt.Fprintf(s.out, "Excluded: %s\n", cmp.Or(strings.Join(report.Excluded, ", "), "none"))
		return err
	}, nil
}
