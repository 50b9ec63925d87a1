// Package access decides what users may do, and keeps the record of what they did.
package access

import (
	"sync/atomic"

	"howdah/conf"
	"howdah/rpc"
)

// A Policy answers whether a user may do something: with nil, or with an error from
// rpc.Deny that names the way out. It is safe for concurrent use. It may run a
// command to learn a user's groups, so it is not to be asked with a lock held.
type Policy struct {
	rules  atomic.Pointer[conf.Access]
	system systemGroups
}

// NewPolicy returns a Policy that has the zero rules.
func NewPolicy() *Policy {
	p := new(Policy)
	p.Set(conf.Access{})
	return p
}

// Set replaces the rules.
func (p *Policy) Set(rules conf.Access) { p.rules.Store(&rules) }

// Administer is the right to change the cluster. It brings all the others.
func (p *Policy) Administer(user rpc.Peer) error {
	if p.administers(user) {
		return nil
	}
	return rpc.Deny("%s is not an administrator of the cluster; %s lists them", user.Name, conf.Administrators.Name)
}

// Submit is the right to put a job in a queue. Whether the queue exists is not judged.
func (p *Policy) Submit(user rpc.Peer, queue string) error {
	if rights, exists := p.rules.Load().Queues[queue]; !exists || p.listed(user, rights.Submitters) || p.Manages(user, queue) {
		return nil
	}
	return rpc.Deny("%s may not submit to the queue %q; `howdah queue -showacls` shows where you may, and %s chooses one", user.Name, queue, conf.JobQueue.Name)
}

// View is the right to see a job's name, settings, counters, attempts and logs.
func (p *Policy) View(user rpc.Peer, job rpc.JobStatus) error {
	if p.modifies(user, job) || p.listedIn(user, job.Viewers) {
		return nil
	}
	return rpc.Deny("%s may not view %v, which is %s's; a job lets others in with %s", user.Name, job.ID, job.User, conf.JobViewers.Name)
}

// Modify is the right to kill a job or its attempts, and to change its priority.
func (p *Policy) Modify(user rpc.Peer, job rpc.JobStatus) error {
	if p.modifies(user, job) {
		return nil
	}
	return rpc.Deny("%s may not change %v, which is %s's; a job lets others in with %s", user.Name, job.ID, job.User, conf.JobModifiers.Name)
}

// Manages reports whether a user may view and modify every job of a queue.
func (p *Policy) Manages(user rpc.Peer, queue string) bool {
	rules := p.rules.Load()
	return !rules.Enabled || p.administers(user) || p.listed(user, rules.Queues[queue].Administrators)
}

// Shown returns what a list shows a user of a job. Everyone sees whose jobs take
// the cluster's slots, but nothing that their owners wrote.
func (p *Policy) Shown(user rpc.Peer, job rpc.JobStatus) rpc.JobStatus {
	if p.View(user, job) == nil {
		return job
	}
	return rpc.JobStatus{
		ID: job.ID, User: job.User, Queue: job.Queue, Priority: job.Priority, State: job.State, Submitted: job.Submitted, Finished: job.Finished,
		Maps: job.Maps, Reduces: job.Reduces, MapProgress: job.MapProgress, ReduceProgress: job.ReduceProgress, Hidden: true,
	}
}

func (p *Policy) administers(user rpc.Peer) bool {
	return user.Administrator || p.listed(user, p.rules.Load().Administrators)
}

func (p *Policy) modifies(user rpc.Peer, job rpc.JobStatus) bool {
	return user.Name == job.User || p.Manages(user, job.Queue) || p.listedIn(user, job.Modifiers)
}

// listedIn takes a job's ACL, which admits nobody if it is malformed.
func (p *Policy) listedIn(user rpc.Peer, text string) bool {
	acl, _ := conf.ParseACL(text)
	return p.listed(user, acl)
}

func (p *Policy) listed(user rpc.Peer, acl conf.ACL) bool { return acl.Admits(user.Name, p.groupsOf) }

func (p *Policy) groupsOf(user string) []string {
	if groups, static := p.rules.Load().Groups[user]; static {
		return groups
	}
	return p.system.of(user)
}
