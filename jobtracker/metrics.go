package jobtracker

import (
	"context"
	"errors"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"howdah/jobtracker/leader"
	"howdah/jobtracker/state"
	"howdah/rpc"
	"howdah/rpc/httpport"
)

// ready is for a load balancer: any JobTracker that knows the leader can serve pages.
func (jt *JobTracker) ready() error {
	if jt.journal.Leader() == "" {
		return errors.New("no JobTracker leads")
	}
	return nil
}

// measure reports on the cluster only as its leader, so that sums count it once.
func (jt *JobTracker) measure(r httpport.Readings) {
	l, _ := jt.office.get()
	r.Flag("jobtracker_leader", "Whether this JobTracker leads.", l != nil, nil)
	r.Flag("ready", "Whether /readyz succeeds.", jt.ready() == nil, nil)
	if l == nil {
		return
	}
	census := l.Census()
	r.Gauge("raft_term", "The leader's Raft term.", int64(census.Term), nil)
	for state, count := range census.Trackers {
		r.Gauge("cluster_tasktrackers", "TaskTrackers that have joined and are not lost.", count, httpport.Labels{"state": state})
	}
	for kind := range state.SlotKinds {
		labels := httpport.Labels{"kind": kind.String()}
		r.Gauge("cluster_slots", "Slots of all the TaskTrackers.", census.Slots[kind], labels)
		r.Gauge("cluster_slots_busy", "Slots that attempts take.", census.Busy[kind], labels)
		for name, queue := range census.Queues {
			labels := httpport.Labels{"kind": kind.String(), "queue": name}
			r.Gauge("queue_tasks_waiting", "Tasks that have yet to get a slot.", queue.Waiting[kind], labels)
			r.Gauge("queue_tasks_running", "Tasks that have a slot.", queue.Running[kind], labels)
		}
	}
	for name, queue := range census.Queues {
		r.Gauge("queue_jobs", "Jobs that have not finished.", queue.Jobs, httpport.Labels{"queue": name})
	}
	for _, outcome := range []rpc.JobState{rpc.JobSucceeded, rpc.JobFailed, rpc.JobKilled} {
		r.Counter("cluster_jobs_finished_total", "Jobs that have finished in this term.", census.Jobs[outcome],
			httpport.Labels{"state": strings.ToLower(outcome.String())})
	}
	r.Counter("cluster_tasktrackers_lost_total", "TaskTrackers that have left or fallen silent in this term.", census.Lost, nil)
}

func newAppendTimes() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "howdah_raft_append_seconds", Help: "How long the leader's log entries take to be committed.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 2, 14),
	})
}

// A timedTerm measures its appends.
type timedTerm struct {
	leader.Term
	appends prometheus.Observer
}

func (t timedTerm) Append(ctx context.Context, entry []byte) error {
	defer prometheus.NewTimer(t.appends).ObserveDuration()
	return t.Term.Append(ctx, entry)
}
