package scheduler

import (
	"maps"
	"slices"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// defaultPool takes the jobs that name none.
const defaultPool = "default"

// Share puts the jobs under other rules, or under the same with new priorities.
// A job that has begun stays admitted, and a starved pool's time runs on.
func (a *Assigner) Share(rules conf.Sharing) {
	entries, before := slices.SortedFunc(maps.Values(a.jobs), byTurn), maps.Clone(a.pools)
	for _, e := range entries {
		a.leavePool(e)
	}
	a.rules, a.news = rules, true
	for _, e := range entries {
		a.joinPool(e)
	}
	for name, p := range a.pools {
		if was := before[name]; was != nil {
			for kind := range p.slots {
				p.slots[kind].hunger = was.slots[kind].hunger
			}
		}
	}
	a.admit()
}

func (a *Assigner) poolName(job *state.Job) string {
	for _, setting := range a.rules.PoolSettings {
		name := job.Spec.Conf[setting]
		switch setting {
		case conf.UserNameSetting:
			name = job.User
		case conf.JobQueue.Name:
			name = job.Spec.Queue
		}
		if name != "" {
			return name
		}
	}
	return defaultPool
}

// joinPool has a job wait for admission, unless it has begun.
func (a *Assigner) joinPool(e *entry) {
	name := a.poolName(e.job)
	if a.pools[name] == nil {
		rules, named := a.rules.Pools[name]
		if !named {
			rules = a.rules.OtherPools
		}
		a.pools[name] = newPool(name, rules)
		a.pools[name].resize(a.slots)
	}
	e.pool, e.priority = a.pools[name], e.job.Spec.Priority
	if e.pool.IgnoresPriority {
		e.priority = 0
	}
	e.pool.jobs++
	if e.job.Tasks[rpc.SetupTask][0].Tries > 0 {
		a.start(e)
	} else {
		a.unadmitted.enter(e, byTurn)
	}
}

func (a *Assigner) leavePool(e *entry) {
	for kind := range state.TaskKinds {
		a.setDemand(e, kind, Demand{})
	}
	if e.admitted {
		e.admitted = false
		e.pool.running--
		if a.running[e.job.User]--; a.running[e.job.User] == 0 {
			delete(a.running, e.job.User)
		}
	} else {
		a.unadmitted.leave(e, byTurn)
	}
	if e.pool.jobs--; e.pool.jobs == 0 {
		delete(a.pools, e.pool.name)
	}
}

// admit starts, in turn, the jobs that the limits on running jobs have room for.
func (a *Assigner) admit() {
	a.unadmitted = slices.DeleteFunc(a.unadmitted, func(e *entry) bool {
		if e.pool.running < e.pool.MaxJobs && a.running[e.job.User] < a.userJobs(e.job.User) {
			a.start(e)
		}
		return e.admitted
	})
}

func (a *Assigner) userJobs(user string) int {
	if limit, named := a.rules.UserJobs[user]; named {
		return limit
	}
	return a.rules.OtherUserJobs
}

func (a *Assigner) start(e *entry) {
	e.admitted = true
	e.pool.running++
	a.running[e.job.User]++
	a.update(e)
}

func (a *Assigner) setDemand(e *entry, kind rpc.TaskKind, demand Demand) {
	was := e.demand[kind]
	if demand == was {
		return
	}
	// A job that needs no more slots may leave its claim on the padding to another.
	a.news = a.news || demand.Waiting > was.Waiting || demand.Remaining() == 0
	a.demand[kind].replace(was, demand)

	a.resize()
	part := &e.pool.slots[kind]
	if len(part.waiting) > 0 {
		a.waiting[kind].leave(e.pool, byNeed(kind))
	}
	e.pool.setDemand(e, kind, demand)
	if len(part.waiting) > 0 {
		a.waiting[kind].enter(e.pool, byNeed(kind))
	}
}

// resize fits the pools' shares to the cluster. It is put off until they are
// needed, since thousands of trackers may come or go at once.
func (a *Assigner) resize() {
	if a.sizedFor == a.slots {
		return
	}
	a.sizedFor = a.slots
	for _, p := range a.pools {
		p.resize(a.slots)
	}
	for kind := range state.SlotKinds {
		slices.SortFunc(a.waiting[kind], byNeed(kind))
	}
}

// claimants yields the jobs that could use an offer's tracker within their limits,
// the most deserving first, with the width of their tasks there.
//
// What is left under a limit is saved up for a large task that is next in turn.
func (a *Assigner) claimants(s sieve, yield func(*entry, int) bool) {
	a.resize()
	o := s.offer
	for _, p := range a.waiting[o.kind] {
		room := p.room(o.kind)
		if room <= 0 {
			continue
		}
		full := map[string]bool{} // by user
		for _, e := range p.slots[o.kind].waiting {
			if s.drops(e) || full[e.job.User] {
				continue
			}
			if width := a.widthOn(e, o); width == 0 {
				e.unreserve(o)
			} else if width > p.userRoom(o.kind, e.job.User, width) {
				full[e.job.User] = true
			} else if width > room {
				break
			} else if !yield(e, width) {
				return
			}
		}
	}
}
