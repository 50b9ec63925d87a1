package jobtracker

import (
	"context"

	"howdah/jobtracker/leader"
	"howdah/rpc"
)

// A handler answers a method as the Leader in office.
type handler[Request, Reply any] = func(*leader.Leader, context.Context, rpc.Peer, Request) (Reply, error)

// onJob keeps a handler to those who have a right, such as the policy's View, to
// the live or retired job that a request is about.
func onJob[Request, Reply any](right func(rpc.Peer, rpc.JobStatus) error, jobOf func(Request) rpc.JobID, next handler[Request, Reply]) handler[Request, Reply] {
	return func(l *leader.Leader, ctx context.Context, user rpc.Peer, request Request) (reply Reply, err error) {
		job, err := l.Ownership(ctx, jobOf(request))
		if err == nil {
			err = right(user, job)
		}
		if err != nil {
			return reply, err
		}
		return next(l, ctx, user, request)
	}
}

// bindJobs binds what users ask about jobs and queues.
func (jt *JobTracker) bindJobs(server *rpc.Server) {
	view, modify := jt.policy.View, jt.policy.Modify
	itself := func(id rpc.JobID) rpc.JobID { return id }
	bind(jt, server, rpc.NewJobID, (*leader.Leader).NewJobID)
	bind(jt, server, rpc.SubmitJob, jt.submitJob)
	bind(jt, server, rpc.ListJobs, jt.listJobs)
	bind(jt, server, rpc.ListQueues, jt.listQueues)
	bind(jt, server, rpc.GetJob, onJob(view, func(q rpc.JobQuery) rpc.JobID { return q.ID }, (*leader.Leader).GetJob))
	bind(jt, server, rpc.GetJobConf, onJob(view, itself, (*leader.Leader).GetJobConf))
	bind(jt, server, rpc.ListAttempts, onJob(view, func(q rpc.AttemptQuery) rpc.JobID { return q.Job }, (*leader.Leader).ListAttempts))
	bind(jt, server, rpc.GetTaskLog, onJob(view, func(q rpc.LogQuery) rpc.JobID { return q.Attempt.Task.Job }, jt.getTaskLog))
	bind(jt, server, rpc.KillJob, onJob(modify, itself, (*leader.Leader).KillJob))
	bind(jt, server, rpc.SetPriority, onJob(modify, func(c rpc.PriorityChange) rpc.JobID { return c.Job }, (*leader.Leader).SetPriority))
	bind(jt, server, rpc.StopAttempt, onJob(modify, func(s rpc.AttemptStop) rpc.JobID { return s.ID.Task.Job }, (*leader.Leader).StopAttempt))
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) submitJob(l *leader.Leader, ctx context.Context, user rpc.Peer, spec rpc.JobSpec) (rpc.Empty, error) {
	if err := jt.policy.Submit(user, spec.Queue); err != nil {
		return rpc.Empty{}, err
	}
	return l.SubmitJob(ctx, user, spec)
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) listJobs(l *leader.Leader, ctx context.Context, user rpc.Peer, filter rpc.JobFilter) ([]rpc.JobStatus, error) {
	jobs, err := l.ListJobs(ctx, user, filter)
	for i, job := range jobs {
		jobs[i] = jt.policy.Shown(user, job)
	}
	return jobs, err
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) listQueues(l *leader.Leader, ctx context.Context, user rpc.Peer, _ rpc.Empty) ([]rpc.QueueStatus, error) {
	queues, err := l.ListQueues(ctx, user, rpc.Empty{})
	for i, queue := range queues {
		queues[i].MaySubmit, queues[i].MayAdminister = jt.policy.Submit(user, queue.Name) == nil, jt.policy.Manages(user, queue.Name)
	}
	return queues, err
}

// As returns a way to call the leader, whichever JobTracker that is, as a user who
// has logged in here. The caller closes it.
func (jt *JobTracker) As(user rpc.Peer) *rpc.Leader {
	return rpc.DialLeaderFor(user, append(jt.journal.Daemons(), jt.members...), jt.keys)
}
