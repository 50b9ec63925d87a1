package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"howdah/client"
	"howdah/rpc"
)

func queueCommand() *cli.Command {
	return verbCommand("queue", "describe the configured cluster's queues", []verb{
		{"-list", "describe every queue", onQueues(listQueues)},
		{"-info QUEUE [-showJobs]", "describe one queue, and list its live jobs", onQueues(describeQueue)},
		{"-showacls", "list what you may do in each queue", onQueues(listQueueRights)},
	})
}

func onQueues(do func(ctx context.Context, s *session, queues []rpc.QueueStatus, operands []string) error) binder {
	return func(operands []string) (request, error) {
		return func(ctx context.Context, s *session) error {
			queues, err := rpc.ListQueues.Call(ctx, s, rpc.Empty{})
			if err != nil {
				return err
			}
			return do(ctx, s, queues, operands)
		}, nil
	}
}

func listQueues(_ context.Context, s *session, queues []rpc.QueueStatus, _ []string) error {
	for _, queue := range queues {
		s.writeQueue(queue)
	}
	return nil
}

func (s *session) writeQueue(queue rpc.QueueStatus) {
	state := "running"
	if queue.Stopped {
		state = "stopped"
	}
	fmt.Fprintf(s.out, "======================\nQueue Name : %s \nQueue State : %s \nScheduling Info : %s \n",
		client.Printable(queue.Name), state, client.Printable(queue.Info))
}

func describeQueue(ctx context.Context, s *session, queues []rpc.QueueStatus, operands []string) error {
	name, showJobs := operands[0], len(operands) > 1
	i := slices.IndexFunc(queues, func(queue rpc.QueueStatus) bool { return queue.Name == name })
	if i < 0 {
		fmt.Fprintf(s.out, "Queue %q does not exist.\n", name)
		return cli.Exit("", refusalExit)
	}
	s.writeQueue(queues[i])
	if !showJobs {
		return nil
	}
	jobs, err := rpc.ListJobs.Call(ctx, s, rpc.JobFilter{})
	if err == nil {
		s.writeJobs(slices.DeleteFunc(jobs, func(job rpc.JobStatus) bool { return job.Queue != name }))
	}
	return err
}

func listQueueRights(_ context.Context, s *session, queues []rpc.QueueStatus, _ []string) error {
	fmt.Fprintf(s.out, "Queue acls for user :  %s\n\nQueue  Operations\n=====================\n", client.Printable(s.keys.Self().Name))
	for _, queue := range queues {
		if queue.MayAdminister {
			fmt.Fprintf(s.out, "%s  ADMINISTER_QUEUE,SUBMIT_APPLICATIONS\n", client.Printable(queue.Name))
		} else if queue.MaySubmit {
			fmt.Fprintf(s.out, "%s  SUBMIT_APPLICATIONS\n", client.Printable(queue.Name))
		}
	}
	return nil
}
