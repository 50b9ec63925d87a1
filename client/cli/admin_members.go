package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

// operationCommands are those of docs/operations.md.
func operationCommands() []*cli.Command {
	commands := slices.Concat(memberCommands(), drainCommands(), backupCommands())
	for _, command := range commands {
		command.Category = "changes"
	}
	return commands
}

func memberCommands() []*cli.Command {
	const catchUp = 10 * time.Minute
	return []*cli.Command{{
		Name: "add-jobtracker", ArgsUsage: "NAME",
		Usage:  "admit a JobTracker that is configured and started, and wait until it has caught up and has a vote",
		Flags:  []cli.Flag{timeoutFlag(catchUp)},
		Action: asErrand(1, 1, func(e errand, names []string) error { return e.addJobTracker(names[0]) }),
	}, {
		Name: "remove-jobtracker", ArgsUsage: "NAME",
		Usage: "take a JobTracker out of the cluster, unless the rest would have no quorum",
		Action: asErrand(1, 1, func(e errand, names []string) error {
			if err := e.requireMember(names[0]); err != nil {
				return err
			}
			return e.removeJobTracker(names[0])
		}),
	}, {
		Name: "replace-jobtracker", ArgsUsage: "OLD NEW",
		Usage:  "add one JobTracker and, once it has a vote, remove another",
		Flags:  []cli.Flag{timeoutFlag(catchUp)},
		Action: asErrand(2, 2, replaceJobTracker),
	}, {
		Name: "transfer-leadership", ArgsUsage: "[NAME]",
		Usage:  "make that JobTracker the leader, or else any follower",
		Action: asErrand(0, 1, transferLeadership),
	}}
}

func (e errand) addJobTracker(name string) error {
	configured, err := configuredJobTrackers(e.site)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(configured, func(d conf.Daemon) bool { return d.Name == name })
	if i < 0 {
		return fmt.Errorf("no JobTracker is called %q in %s; list it there, and start it", name, conf.JobTrackerAddresses.Name)
	}
	if _, err := rpc.AddJobTracker.Call(e.Context.Context, e.leader, configured[i]); err != nil {
		return err
	}
	newcomer := []member{{configured[i], rpc.RoleJobTracker}}
	if err := e.await(name+" has no vote", func(status rpc.ClusterStatus) string { return unready(newcomer, status) }); err != nil {
		return err
	}
	return e.say("%s has caught up, and has a vote.", name)
}

func (e errand) requireMember(name string) error {
	status, err := e.status()
	if err == nil && !slices.ContainsFunc(status.JobTrackers, func(t rpc.JobTrackerStatus) bool { return t.Name == name }) {
		err = fmt.Errorf("%q is not a member; `howdah admin status` lists them", name)
	}
	return err
}

func (e errand) removeJobTracker(name string) error {
	if _, err := rpc.RemoveJobTracker.Call(e.Context.Context, e.leader, name); err != nil {
		return err
	}
	return e.say("%s is removed. Stop it, and take it out of %s, writing each address after it as NAME=HOST:PORT.", name, conf.JobTrackerAddresses.Name)
}

func replaceJobTracker(e errand, names []string) error {
	old, successor := names[0], names[1]
	if old == successor {
		return misuse(e.Context, "the new JobTracker needs a name of its own; one that has only lost its disk is refilled when it starts")
	}
	if err := e.requireMember(old); err != nil {
		return err
	}
	if err := e.addJobTracker(successor); err != nil {
		return err
	}
	return e.removeJobTracker(old)
}

func transferLeadership(e errand, names []string) error {
	status, err := e.status()
	if err != nil {
		return err
	}
	name := names[0]
	if i := slices.IndexFunc(status.JobTrackers, func(t rpc.JobTrackerStatus) bool { return t.State == rpc.Following }); i >= 0 {
		name = cmp.Or(name, status.JobTrackers[i].Name)
	}
	if name == "" {
		return errors.New("no follower is there to take the leadership; see `howdah admin status`")
	}
	if _, err := rpc.TransferLeadership.Call(e.Context.Context, e.leader, name); err != nil {
		return err
	}
	return e.say("%s leads.", name)
}
