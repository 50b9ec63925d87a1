package scheduler

import (
	"fmt"
	"strings"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// Explain says why a job's waiting tasks wait, if it has any. The job is stuck if
// that will last until the cluster or its settings change.
func (a *Assigner) Explain(job *state.Job) (why string, stuck bool) {
	e := a.jobs[job.Spec.ID]
	if !e.admitted {
		if e.pool.running >= e.pool.MaxJobs {
			return fmt.Sprintf("%s is at its limit of %d running jobs", a.title(e.pool), e.pool.MaxJobs), e.pool.MaxJobs == 0
		}
		limit := a.userJobs(job.User)
		return fmt.Sprintf("user %s is at the limit of %d running jobs", job.User, limit), limit == 0
	}
	var reasons []string
	for _, kind := range []rpc.TaskKind{rpc.SetupTask, rpc.MapTask, rpc.ReduceTask, rpc.CleanupTask} {
		waiting := job.Counts[kind][state.Waiting]
		if waiting > 0 && (job.Ready(kind) || kind == rpc.ReduceTask && job.Phase == state.Working) {
			reason, lasting := a.explain(e, kind)
			reasons, stuck = append(reasons, fmt.Sprintf("%s: %s", count(waiting, kind.String()+" task"), reason)), stuck || lasting
		}
	}
	return strings.Join(reasons, "; "), stuck
}

func (a *Assigner) explain(e *entry, kind rpc.TaskKind) (why string, stuck bool) {
	a.resize()
	job, part := e.job, &e.pool.slots[kind]
	switch {
	case len(a.usable) > 0 && a.able(job, rpc.SetupTask) == 0:
		return "no tracker takes the jobs of " + job.User + a.barred(job), true
	case a.able(job, kind) == 0:
		return "no tracker has room" + a.barred(job), true
	case !job.Ready(kind):
		return fmt.Sprintf("slow start, until %.4g%% of the maps are done", 100*job.Spec.SlowStart), false
	case e.demand[kind].Waiting == 0:
		return "reduces ramp up as maps finish", false
	case e.pool.room(kind) <= 0:
		return fmt.Sprintf("%s is at its limit of %s", a.title(e.pool), count(part.most, "slot")), part.most == 0
	case e.pool.userRoom(kind, job.User, 1) <= 0:
		return fmt.Sprintf("user %s is at the limit of %s in %s", job.User, count(part.users[job.User].Held, "slot"), a.title(e.pool)), false
	case len(e.reserved[kind]) > 0:
		return "no tracker has room yet, so " + e.reserved[kind][0] + " is saving up slots" + a.barred(job), false
	case kind == rpc.MapTask && !e.since.IsZero():
		return "waiting briefly for a slot near the input" + a.barred(job), false
	}
	return "no tracker that may run them has a free slot" + a.barred(job), false
}

// barred names the trackers that a job cannot use.
func (a *Assigner) barred(job *state.Job) string {
	var notes []string
	if benched := len(a.state.Trackers) - len(a.usable); benched > 0 {
		notes = append(notes, count(benched, "tracker")+" unhealthy or blacklisted")
	}
	if len(job.Shunned) > 0 {
		const shown = 5
		notes = append(notes, "the job has blacklisted "+strings.Join(job.Shunned[:min(len(job.Shunned), shown)], ", "))
	}
	if notes == nil {
		return ""
	}
	return " (" + strings.Join(notes, "; ") + ")"
}

func (a *Assigner) title(p *pool) string {
	if a.rules.Scheduler == conf.CapacityScheduler {
		return "queue " + p.name
	}
	return "pool " + p.name
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Describe says in one line how a queue is scheduled, and what it holds.
func (a *Assigner) Describe(queue string) string {
	var jobs, maps, reduces int
	for _, e := range a.jobs {
		if e.job.Spec.Queue == queue {
			jobs, maps, reduces = jobs+1, maps+e.job.Held[rpc.MapTask], reduces+e.job.Held[rpc.ReduceTask]
		}
	}
	rule := a.rules.Scheduler
	if rule == conf.CapacityScheduler {
		p := a.rules.Pools[queue]
		rule = fmt.Sprintf("capacity %.4g%%", p.Least[rpc.MapTask].Percent)
		if most := p.Most[rpc.MapTask]; most.Slots != conf.NoLimit {
			rule += fmt.Sprintf(", at most %.4g%%", most.Percent)
		}
	}
	return fmt.Sprintf("%s; %s, in %d of %d map slots and %d of %d reduce slots",
		rule, count(jobs, "job"), maps, a.slots[rpc.MapTask], reduces, a.slots[rpc.ReduceTask])
}
