package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// reclaimLead is how long before a timeout attempts are killed, so that their
// slots are free and refilled by then.
const reclaimLead = 2 * time.Second

// A hunger is since when a pool has had under its least share, and under half of
// its fair share. Each is zero while it has not.
type hunger struct {
	underLeast, underHalf time.Time
	// fedUntil ends the time in which slots that were taken back for it come free.
	// It must not be choosy then, or they would go to others again.
	fedUntil time.Time
}

// Review makes the changes that the passing of time calls for. It returns the
// attempts that must give way to others. read tells what is known of a running one.
func (a *Assigner) Review(now time.Time, read func(rpc.AttemptID) Reading) (victims []rpc.AttemptID) {
	a.borrowers = nil
	entries := slices.SortedFunc(maps.Values(a.jobs), byTurn)
	for _, e := range entries {
		a.speculate(e, now, read)
		if victim, ok := a.unblock(e, now); ok {
			victims = append(victims, victim)
		}
		a.update(e)
		a.losePatience(e, now)
	}
	if len(a.pools) > 1 {
		a.resize()
		for kind := range state.SlotKinds {
			victims = append(victims, a.reclaim(kind, entries, now)...)
		}
	}
	return victims
}

// reclaim chooses the attempts whose slots pools that are starved past their
// timeouts are due: the youngest of the pools that hold over their fair shares.
func (a *Assigner) reclaim(kind rpc.TaskKind, entries []*entry, now time.Time) (victims []rpc.AttemptID) {
	pools := slices.SortedFunc(maps.Values(a.pools), func(a, b *pool) int { return cmp.Compare(a.name, b.name) })
	shares := fairShares(pools, kind, a.slots[kind])
	free := max(a.slots[kind]-a.demand[kind].Held, 0)
	spare := free
	var c *cull
	for _, p := range pools {
		own := free
		if p.slots[kind].demand.Extra > 0 {
			own = 0 // scattered slots are of no use to large tasks
		}
		due := p.starvation(kind, shares[p], own, a.rules.FairShareTimeout, now)
		if due == 0 {
			continue
		}
		if c == nil {
			c, a.news = newCull(youngestFirst(kind, entries...), shares, kind), true
		}
		given := min(due, own, spare)
		spare -= given
		victims = append(victims, a.makeRoom(c, p, due-given, now)...)
	}
	return victims
}

// starvation returns how many slots a pool must be given now. One that passes up
// free slots, to wait for nearer ones, is not starved.
func (p *pool) starvation(kind rpc.TaskKind, fair, free int, fairTimeout time.Duration, now time.Time) (due int) {
	part := &p.slots[kind]
	held := part.demand.Held
	check := func(since *time.Time, starved bool, timeout time.Duration, target int) {
		switch {
		case !starved:
			*since = time.Time{}
		case since.IsZero():
			*since = now
		case timeout != conf.Never && now.Sub(*since) >= max(timeout-reclaimLead, timeout/2):
			// The victims get that long to go before any more are chosen.
			*since, due = now.Add(reclaimLead-timeout/2), max(due, target-held)
		}
	}
	least := min(part.least, fair)
	check(&part.underLeast, held+free < least, p.LeastTimeout, least)
	check(&part.underHalf, 2*(held+free) < fair, fairTimeout, fair)
	if due > 0 {
		part.fedUntil = now.Add(reclaimLead)
	}
	return due
}

// usable returns how many slots a pool could take, within its limits.
func (p *pool) usable(kind rpc.TaskKind) (slots int) {
	part := &p.slots[kind]
	if p.UserFactor == 0 {
		return min(part.demand.Remaining(), part.most)
	}
	for _, demand := range part.users {
		slots += min(demand.Remaining(), p.userMost(kind))
	}
	return min(slots, part.most)
}

// fairShares divides slots as assignment would, given time: by weight, but with no
// pool under its least share or over what it can use. Each share is rounded down.
func fairShares(pools []*pool, kind rpc.TaskKind, slots int) map[*pool]int {
	least, most, promised := make([]float64, len(pools)), make([]float64, len(pools)), 0.0
	for i, p := range pools {
		most[i] = float64(p.usable(kind))
		least[i] = min(float64(p.slots[kind].least), most[i])
		promised += least[i]
	}
	kept := min(float64(slots)/max(promised, 1), 1) // a cluster may be smaller than its promises
	shareAt := func(i int, level float64) float64 {
		return min(max(level*max(pools[i].Weight, leastWeight), least[i]*kept), most[i])
	}

	low, high := 0.0, float64(slots)/leastWeight
	for range 100 {
		level, sum := (low+high)/2, 0.0
		for i := range pools {
			sum += shareAt(i, level)
		}
		if sum < float64(slots) {
			low = level
		} else {
			high = level
		}
	}
	shares := make(map[*pool]int, len(pools))
	for i, p := range pools {
		const rounding = 1e-6
		shares[p] = int(shareAt(i, high) + rounding)
	}
	return shares
}

type runner struct {
	state.Attempt
	id   rpc.AttemptID
	pool *pool
}

// youngestFirst returns jobs' attempts of a kind, those that have done least first.
func youngestFirst(kind rpc.TaskKind, entries ...*entry) (runners []runner) {
	for _, e := range slices.Backward(entries) {
		for _, id := range slices.Backward(e.job.AttemptIDs()) {
			if id.Task.Kind == kind {
				runners = append(runners, runner{e.job.Attempts[id], id, e.pool})
			}
		}
	}
	// Queued maps have done nothing, and would inherit the slot of any that went before them.
	slices.SortStableFunc(runners, func(a, b runner) int {
		return cmp.Or(cmp.Compare(min(a.Width, 1), min(b.Width, 1)), cmp.Compare(b.Started, a.Started))
	})
	return runners
}
