package scheduler

import (
	"cmp"
	"slices"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// An Assigner hands out a state's waiting tasks. It must Observe the effects of
// every command that the state applies.
type Assigner struct {
	state *state.State
	rules conf.Sharing
	jobs  map[rpc.JobID]*entry
	fleet

	pools map[string]*pool
	// waiting has the pools with tasks of each kind to launch, the neediest first.
	waiting [state.TaskKinds]line[*pool]
	// sizedFor is the fleet's slots when the pools' shares were last worked out.
	sizedFor [state.TaskKinds]int
	// unadmitted has the jobs that a limit on running jobs holds back, and running
	// counts each user's others.
	unadmitted line[*entry]
	running    map[string]int
	// demand is the sum over all jobs.
	demand [state.TaskKinds]Demand
	// borrowers are the jobs whose maps may take reduce slots.
	borrowers []*entry
	// neighbourhoods is by host.
	neighbourhoods map[string]*neighbourhood

	news bool
	// nearHosts have the splits of maps that have just come to wait.
	nearHosts []string
}

// An entry is what the Assigner knows of one job.
type entry struct {
	glance
	job      *state.Job
	pool     *pool
	priority rpc.Priority // as its pool sees it
	admitted bool
	withheld bool
	demand   [state.TaskKinds]Demand
	// shunned is how many trackers the job shunned when it was last seen.
	shunned int

	// A kind has a backlog from when it is first ready.
	backlogs [state.TaskKinds]*backlog
	// nearby is what Locating has made ready for the maps' backlog.
	nearby nearby
	// stragglers has the attempts that want a backup, the most urgent first.
	stragglers [state.TaskKinds][]rpc.AttemptID
	// reserved names the trackers that are saving up slots for a large task.
	reserved [state.TaskKinds][]string
	patience
	blockage
}

// NewAssigner returns an Assigner for s.
func NewAssigner(s *state.State, rules conf.Sharing) *Assigner {
	a := &Assigner{
		state: s, rules: rules, jobs: map[rpc.JobID]*entry{}, fleet: newFleet(),
		pools: map[string]*pool{}, running: map[string]int{}, neighbourhoods: map[string]*neighbourhood{},
	}
	for name, tracker := range s.Trackers {
		a.recount(name, tracker)
	}
	for _, job := range s.LiveJobs() {
		a.add(job)
	}
	a.admit()
	return a
}

// Observe brings the Assigner up to date with a command.
func (a *Assigner) Observe(effects state.Effects) {
	for _, tracker := range [...]*state.Tracker{effects.Lost, effects.Joined, effects.Benched} {
		if tracker != nil {
			a.recount(tracker.Name, a.state.Trackers[tracker.Name])
		}
	}
	if effects.Lost != nil || effects.Benched != nil {
		// The others' load caps change, and a retry or a split may have nowhere else to go.
		a.news = true
		for _, e := range a.jobs {
			e.glance = glance{}
		}
	}
	if effects.Reordered {
		a.Share(a.rules)
	}
	// Greatest first, each goes at the end of its queue, however many a lost tracker leaves.
	slices.SortFunc(effects.Requeued, func(a, b rpc.TaskID) int { return cmp.Compare(b.Index, a.Index) })
	for _, id := range effects.Requeued {
		if b := a.jobs[id.Job].backlogs[id.Kind]; b != nil {
			b.add(id.Index)
		}
	}
	for _, job := range effects.Changed {
		if e := a.jobs[job.Spec.ID]; e != nil {
			a.update(e)
		} else {
			a.add(job)
			a.admit()
		}
	}
	if effects.Retired != nil {
		id := effects.Retired.Status.ID
		a.leavePool(a.jobs[id])
		a.moveOut(a.jobs[id])
		delete(a.jobs, id)
		a.admit()
	}
}

// Locating indexes the splits of a new job that have been located so far, so that a
// large one's are not all left until its maps are ready. While more are to come, it
// keeps the job's tasks back.
func (a *Assigner) Locating(id rpc.JobID, more bool) {
	if e := a.jobs[id]; e != nil {
		e.nearby.extend(e.job)
		e.withheld = more
		a.update(e)
	}
}

// TakeNews reports whether, since it was last called, anything has happened that
// could give work to a tracker that was offered none. The trackers on the hosts
// that it returns should be offered work first.
func (a *Assigner) TakeNews() (news bool, hosts []string) {
	news, hosts = a.news, a.nearHosts
	a.news, a.nearHosts = false, nil
	return news, hosts
}

// Wants reports whether any waiting task fits a kind of slot.
func (a *Assigner) Wants(slot rpc.TaskKind) bool {
	return a.demand[slot].Waiting+a.demand[rpc.SetupTask].Waiting+a.demand[rpc.CleanupTask].Waiting > 0 ||
		slot == rpc.ReduceTask && len(a.borrowers) > 0
}

func (a *Assigner) add(job *state.Job) {
	e := &entry{job: job}
	a.jobs[job.Spec.ID] = e
	a.joinPool(e)
}

// update works out a job's demand anew.
func (a *Assigner) update(e *entry) {
	job := e.job
	if len(job.Shunned) != e.shunned {
		e.shunned, a.news = len(job.Shunned), true // a retry may have nowhere else to go
	}
	for kind := range state.TaskKinds {
		demand := Demand{Held: job.Held[kind]}
		if e.admitted && !e.withheld && job.Ready(kind) {
			if e.backlogs[kind] == nil {
				a.makeBacklog(e, kind)
			}
			waiting, backups := job.Counts[kind][state.Waiting], e.pruneStragglers(kind)
			if kind == rpc.ReduceTask {
				waiting = min(waiting, a.reducesAllowed(e))
			}
			demand.Waiting, demand.Choosy = waiting+backups, min(len(e.backlogs[kind].retries), waiting)+backups
			if a.outsized(job, kind) {
				demand.Choosy = demand.Waiting
			}
			demand.Extra = demand.Waiting * (a.narrowest(job, kind) - 1)
		}
		if len(e.reserved[kind]) > demand.Waiting {
			e.reserved[kind], a.news = e.reserved[kind][:demand.Waiting], true
		}
		a.setDemand(e, kind, demand)
	}
	e.glance = glance{plain: e.demand[rpc.MapTask].Choosy == 0 && !asksForSize(job, rpc.MapTask)}
}

func (a *Assigner) makeBacklog(e *entry, kind rpc.TaskKind) {
	e.backlogs[kind] = newBacklog(e.job, kind)
	if kind == rpc.MapTask {
		e.backlogs[kind].nearby, e.nearby = e.nearby.finish(e.job), nearby{}
		a.moveIn(e)
		for _, place := range e.job.Placement.Places {
			a.nearHosts = append(a.nearHosts, place.Host)
		}
	}
}
