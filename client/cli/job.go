package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/rpc"
)

func jobCommand() *cli.Command {
	return verbCommand("job", "list, inspect and steer the configured cluster's jobs", []verb{
		{"-list [all]", "list the live jobs, or all that the cluster remembers", listJobs},
		{"-status ID", "print a job's state and counters", onJob(describeJob)},
		{"-submit FILE", "start the streaming job that a file of settings describes, as -config writes one", submitJobFile},
		{"-wait ID", "follow a job as `jar` does, and fail if it does; Ctrl-C leaves it running", onJob(waitForJob)},
		{"-kill ID", "kill a job", onJob(killJob)},
		{"-set-priority ID PRIORITY", "give a job VERY_HIGH, HIGH, NORMAL, LOW or VERY_LOW", setPriority},
		{"-counter ID GROUP NAME", "print a counter, by the names that -status shows or by Hadoop's ids", printCounter},
		{"-config ID FILE", "write a job's settings, less its secrets, to a local file", saveJobConf},
		{"-history [all] ID", "report on a job's failed attempts, or on all of them", printHistory},
		{"-events ID FROM COUNT", "list the attempts that have ended, counting from 0", listEvents},
		{"-logs ID [ATTEMPT] [OPTIONS]", "print the logs of a job's attempts, or of one; options: -follow, -tail BYTES, -log stdout|stderr|syslog", printLogs},
		{"-list-attempt-ids ID KIND STATE", "list the MAP or REDUCE attempts that are pending, running, completed, failed or killed", listAttemptIDs},
		{"-kill-task ATTEMPT", "end an attempt, to be run again", stopAttempt(false)},
		{"-fail-task ATTEMPT", "likewise, and count it as a failure of its task", stopAttempt(true)},
		{"-list-active-trackers", "list the TaskTrackers that take tasks", listTrackers(true)},
		{"-list-blacklisted-trackers", "list those that are blacklisted or unhealthy", listTrackers(false)},
	})
}

// onJob makes a verb whose one operand is a job's id.
func onJob(do func(context.Context, *session, rpc.JobID) error) binder {
	return func(operands []string) (request, error) { return aboutJob(operands[0], do) }
}

// aboutJob makes a request about the job with the id that the user typed.
func aboutJob(typed string, do func(context.Context, *session, rpc.JobID) error) (request, error) {
	id, err := rpc.ParseJobID(typed)
	return func(ctx context.Context, s *session) error {
		err := do(ctx, s, id)
		if rpc.CodeOf(err) == rpc.NotFound {
			// Hadoop gives this as an answer on stdout, and scripts look for it there.
			fmt.Fprintln(s.out, "Could not find job", id)
			return cli.Exit("", refusalExit)
		}
		return err
	}, err
}

func listJobs(operands []string) (request, error) {
	return func(ctx context.Context, s *session) error {
		jobs, err := rpc.ListJobs.Call(ctx, s, rpc.JobFilter{All: len(operands) > 0})
		if err == nil {
			s.writeJobs(jobs)
		}
		return err
	}, nil
}

func (s *session) writeJobs(jobs []rpc.JobStatus) {
	// Hadoop 3's columns. The last six describe YARN's containers.
	const row = "%23s\t%20s\t%10s\t%14v\t%12s\t%12s\t%10s\t%15s\t%15s\t%8s\t%8s\t%10s\t%10s\n"
	fmt.Fprintf(s.out, "Total jobs:%d\n", len(jobs))
	fmt.Fprintf(s.out, row, "JobId", "JobName", "State", "StartTime", "UserName", "Queue", "Priority",
		"UsedContainers", "RsvdContainers", "UsedMem", "RsvdMem", "NeededMem", "AM info")
	for _, job := range jobs {
		fmt.Fprintf(s.out, row, job.ID, client.Printable(job.Name), job.State, job.Submitted.UnixMilli(),
			client.Printable(job.User), client.Printable(job.Queue), job.Priority, none, none, none, none, none, none)
	}
}

func describeJob(ctx context.Context, s *session, id rpc.JobID) error {
	report, err := rpc.GetJob.Call(ctx, s, rpc.JobQuery{ID: id})
	if err != nil {
		return err
	}
	job := report.Status
	fmt.Fprintf(s.out, "\nJob: %s\nJob File: \nJob Tracking URL : \n\nUber job : false\n", job.ID)
	fmt.Fprintf(s.out, "Number of maps: %d\nNumber of reduces: %d\n", job.Maps, job.Reduces)
	fmt.Fprintf(s.out, "map() completion: %s\n", javaFloat(job.MapProgress))
	fmt.Fprintf(s.out, "reduce() completion: %s\n", javaFloat(job.ReduceProgress))
	fmt.Fprintf(s.out, "Job state: %s\nretired: %t\n", job.State, job.State.Finished())
	fmt.Fprintf(s.out, "reason for failure: %s\n", client.Printable(job.Failure))
	if job.Waiting != "" {
		fmt.Fprintf(s.out, "reason for waiting: %s\n", client.Printable(job.Waiting))
	}
	client.WriteCounters(s.out, report.Counters)
	return nil
}

// javaFloat writes a fraction as Hadoop does, always with a decimal point.
func javaFloat(fraction float64) string {
	text := strconv.FormatFloat(fraction, 'f', -1, 32)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func waitForJob(ctx context.Context, s *session, id rpc.JobID) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // the exit code tells the outcome, even if nobody reads the log
	_, err := (&client.Client{Leader: s, Log: s.log}).Wait(ctx, id)
	if err != nil && ctx.Err() != nil {
		return cli.Exit(fmt.Sprintf("%s runs on; `howdah job -kill %[1]s` would end it", id), interruptedExit)
	}
	return err
}

func killJob(ctx context.Context, s *session, id rpc.JobID) error {
	if _, err := rpc.KillJob.Call(ctx, s, id); err != nil {
		return err
	}
	_, _ = client.AwaitCleanup(ctx, s, id) // the kill holds once it is logged
	fmt.Fprintln(s.out, "Killed job", id)
	return nil
}

func setPriority(operands []string) (request, error) {
	priority, err := rpc.ParsePriority(strings.ToUpper(operands[1]))
	if err != nil {
		return nil, err
	}
	return aboutJob(operands[0], func(ctx context.Context, s *session, id rpc.JobID) error {
		_, err := rpc.SetPriority.Call(ctx, s, rpc.PriorityChange{Job: id, Priority: priority})
		if err == nil {
			fmt.Fprintln(s.out, "Changed job priority.")
		}
		return err
	})
}

func listTrackers(active bool) binder {
	return func([]string) (request, error) {
		return func(ctx context.Context, s *session) error {
			cluster, err := rpc.GetCluster.Call(ctx, s, rpc.Empty{})
			for _, tracker := range cluster.TaskTrackers {
				if takesTasks := tracker.Unhealthy == "" && tracker.Blacklisted == "" && tracker.Leave == ""; takesTasks == active {
					fmt.Fprintf(s.out, "tracker_%s\n", client.Printable(tracker.Address))
				}
			}
			return err
		}, nil
	}
}
