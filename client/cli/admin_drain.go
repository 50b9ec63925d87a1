package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"howdah/rpc"
)

func drainCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "drain", ArgsUsage: "NAME",
		Usage: "give a TaskTracker no new task, until it is undrained",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "wait", Usage: "return once its attempts have ended and no job needs its map output"},
			timeoutFlag(0),
		},
		Action: asErrand(1, 1, drain),
	}, {
		Name: "undrain", ArgsUsage: "NAME",
		Usage: "let a drained TaskTracker have tasks again",
		Action: asErrand(1, 1, func(e errand, names []string) error {
			if _, err := rpc.DrainTracker.Call(e.Context.Context, e.leader, rpc.Drain{Tracker: names[0], Undo: true}); err != nil {
				return err
			}
			return e.say("%s is no longer drained.", names[0])
		}),
	}}
}

func drain(e errand, names []string) error {
	name := names[0]
	if e.IsSet("timeout") && !e.Bool("wait") {
		return misuse(e.Context, "--timeout needs --wait")
	}
	if _, err := rpc.DrainTracker.Call(e.Context.Context, e.leader, rpc.Drain{Tracker: name}); err != nil {
		return err
	}
	if !e.Bool("wait") {
		return e.say("%s gets no new task.", name)
	}
	err := e.await(name+" is not safe to stop", func(status rpc.ClusterStatus) string {
		switch i := slices.IndexFunc(status.TaskTrackers, func(t rpc.TaskTrackerStatus) bool { return t.Name == name }); {
		case !slices.Contains(status.Drained, name):
			return "it has been undrained"
		case i >= 0 && status.TaskTrackers[i].NeededBy != "":
			_, reason := status.TaskTrackers[i].State()
			return reason
		}
		return ""
	})
	if err != nil {
		return err
	}
	return e.say("%s is drained, and safe to stop.", name)
}
