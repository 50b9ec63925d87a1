package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/rpc"
)

const (
	jobUsage = "howdah job [generic options] -list [all] | -status ID | -kill ID"
	// jobRefusal is Hadoop's exit code for bad usage or a request that cannot be met.
	jobRefusal = 255
)

func jobCommand() *cli.Command {
	return &cli.Command{
		Name:            "job",
		Usage:           "list, inspect and kill the configured cluster's jobs",
		UsageText:       jobUsage,
		SkipFlagParsing: true,
		HideHelp:        true,
		Action:          withHelp(runJobCommand),
	}
}

// A jobRequest is one form of the job command, with its arguments bound.
type jobRequest func(ctx context.Context, leader rpc.Caller, out io.Writer) error

func runJobCommand(cmd *cli.Context) error {
	c, args, err := parseGenericOptions(cmd.Args().Slice())
	if err != nil {
		return cli.Exit(err, jobRefusal)
	}
	request, err := parseJobRequest(args)
	if err != nil {
		return cli.Exit(err, jobRefusal)
	}
	leader, err := connect(c)
	if err != nil {
		return err
	}
	defer leader.Close()

	out := bufio.NewWriter(cmd.App.Writer)
	err = request(cmd.Context, leader, out)
	if rpc.CodeOf(err) == rpc.NotFound {
		// Hadoop gives this as an answer on stdout, and scripts look for it there.
		fmt.Fprintln(out, "Could not find job", args[1])
		err = cli.Exit("", jobRefusal)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return err
}

func parseJobRequest(args []string) (jobRequest, error) {
	if all := slices.Equal(args, []string{"-list", "all"}); all || slices.Equal(args, []string{"-list"}) {
		return listJobs(rpc.JobFilter{All: all}), nil
	}
	byID := map[string]func(rpc.JobID) jobRequest{"-status": describeJob, "-kill": killJob}
	if len(args) != 2 || byID[args[0]] == nil {
		return nil, fmt.Errorf("usage: %s", jobUsage)
	}
	id, err := rpc.ParseJobID(args[1])
	return byID[args[0]](id), err
}

func listJobs(filter rpc.JobFilter) jobRequest {
	// Hadoop 3's columns. The last six describe YARN's containers.
	const (
		row  = "%23s\t%20s\t%10s\t%14v\t%12s\t%12s\t%10s\t%15s\t%15s\t%8s\t%8s\t%10s\t%10s\n"
		none = "N/A"
	)
	return func(ctx context.Context, leader rpc.Caller, out io.Writer) error {
		jobs, err := rpc.ListJobs.Call(ctx, leader, filter)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "Total jobs:%d\n", len(jobs))
		fmt.Fprintf(out, row, "JobId", "JobName", "State", "StartTime", "UserName", "Queue", "Priority",
			"UsedContainers", "RsvdContainers", "UsedMem", "RsvdMem", "NeededMem", "AM info")
		for _, job := range jobs {
			fmt.Fprintf(out, row, job.ID, client.Printable(job.Name), job.State, job.Submitted.UnixMilli(),
				client.Printable(job.User), "default", job.Priority, none, none, none, none, none, none)
		}
		return nil
	}
}

func describeJob(id rpc.JobID) jobRequest {
	return func(ctx context.Context, leader rpc.Caller, out io.Writer) error {
		report, err := rpc.GetJob.Call(ctx, leader, rpc.JobQuery{ID: id})
		if err != nil {
			return err
		}
		job := report.Status
		fmt.Fprintf(out, "\nJob: %s\nJob File: \nJob Tracking URL : \n\nUber job : false\n", job.ID)
		fmt.Fprintf(out, "Number of maps: %d\nNumber of reduces: %d\n", job.Maps, job.Reduces)
		fmt.Fprintf(out, "map() completion: %s\n", javaFloat(job.MapProgress))
		fmt.Fprintf(out, "reduce() completion: %s\n", javaFloat(job.ReduceProgress))
		fmt.Fprintf(out, "Job state: %s\nretired: %t\n", job.State, job.State.Finished())
		fmt.Fprintf(out, "reason for failure: %s\n", client.Printable(job.Failure))
		client.WriteCounters(out, report.Counters)
		return nil
	}
}

// javaFloat writes a fraction as Hadoop does, always with a decimal point.
func javaFloat(fraction float64) string {
	text := strconv.FormatFloat(fraction, 'f', -1, 32)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func killJob(id rpc.JobID) jobRequest {
	return func(ctx context.Context, leader rpc.Caller, out io.Writer) error {
		if _, err := rpc.KillJob.Call(ctx, leader, id); rpc.CodeOf(err) == rpc.Refused {
			return cli.Exit(err, jobRefusal)
		} else if err != nil {
			return err
		}
		_, _ = client.AwaitCleanup(ctx, leader, id) // the kill holds once it is logged
		fmt.Fprintln(out, "Killed job", id)
		return nil
	}
}
