package journal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"howdah/conf"
	"howdah/rpc"
)

func groupOf(members []conf.Daemon) (group raft.Configuration) {
	for _, member := range members {
		group.Servers = append(group.Servers, raft.Server{ID: raft.ServerID(member.Name), Address: raft.ServerAddress(member.Address)})
	}
	return group
}

func daemons(group raft.Configuration) (members []conf.Daemon) {
	for _, server := range group.Servers {
		members = append(members, conf.Daemon{Name: string(server.ID), Address: string(server.Address)})
	}
	return members
}

func find(group raft.Configuration, name string) (raft.Server, bool) {
	if i := slices.IndexFunc(group.Servers, func(s raft.Server) bool { return string(s.ID) == name }); i >= 0 {
		return group.Servers[i], true
	}
	return raft.Server{}, false
}

// group returns the members that the latest entry lists, be it committed or not.
func (j *Journal) group() raft.Configuration { return j.raft.GetConfiguration().Configuration() }

// Daemons returns the members.
func (j *Journal) Daemons() []conf.Daemon { return daemons(j.group()) }

// Addresses returns those of the members.
func (j *Journal) Addresses() (addresses []string) {
	for _, server := range j.group().Servers {
		addresses = append(addresses, string(server.Address))
	}
	return addresses
}

// Alone reports whether this member has the only vote.
func (j *Journal) Alone() bool {
	group := j.group()
	_, listed := find(group, j.options.Self.Name)
	return listed && !slices.ContainsFunc(group.Servers, func(s raft.Server) bool {
		return (s.Suffrage == raft.Voter) != (string(s.ID) == j.options.Self.Name)
	})
}

// Members describes the group, as this member sees it while it leads.
func (j *Journal) Members() (members []rpc.JobTrackerStatus) {
	for _, server := range j.group().Servers {
		members = append(members, rpc.JobTrackerStatus{Name: string(server.ID), Address: string(server.Address), State: j.stateOf(server)})
	}
	return members
}

func (j *Journal) stateOf(server raft.Server) string {
	if string(server.ID) == j.options.Self.Name {
		return rpc.Leading
	}
	switch reachable, level := j.network.standing(server.ID); {
	case !reachable:
		return rpc.Unreachable
	case server.Suffrage != raft.Voter:
		return rpc.Learning
	case !level:
		return rpc.Behind
	}
	return rpc.Following
}

// change makes a change of members, or of leader, and waits for it. After any
// failure the call may be repeated, at whichever member leads by then.
func (j *Journal) change(ctx context.Context, start func() raft.Future) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(j.running, cancel)()
	if err := await(ctx, start); err != nil {
		return rpc.Errorf(rpc.NotLeader, "%s could not make the change: %v", j.options.Self.Name, err)
	}
	return nil
}

// Add lists a running JobTracker that has no state as a member. It gets its vote
// when it has caught up.
func (j *Journal) Add(ctx context.Context, member conf.Daemon) error {
	j.changing.Lock()
	defer j.changing.Unlock()
	for _, other := range j.Daemons() {
		switch {
		case other == member:
			return nil
		case other.Name == member.Name:
			return fmt.Errorf("%s is a member already, at %s; give the one at %s a new name, and replace the one with the other", other.Name, other.Address, member.Address)
		case other.Address == member.Address:
			return fmt.Errorf("%s is the address of %s; remove that first, or give %s another port", other.Address, other.Name, member.Name)
		}
	}
	switch m, err := probe(ctx, j.network.keys, member); {
	case err != nil:
		return rpc.Errorf(rpc.Refused, "the leader cannot reach %s (%v); start it first", member.Name, err)
	case !m.Blank:
		return fmt.Errorf("%s has state of its own, which joining would destroy; stop it, move its directory in %s away, and start it again", member.Name, conf.StateDir.Name)
	}
	j.options.Log.Infof("%s, at %s, is being added", member.Name, member.Address)
	j.network.forget(raft.ServerID(member.Name))
	return j.change(ctx, func() raft.Future {
		return j.raft.AddNonvoter(raft.ServerID(member.Name), raft.ServerAddress(member.Address), 0, 0)
	})
}

// Enrol implements rpc.Enrol.
func (j *Journal) Enrol(ctx context.Context, from rpc.Peer, address string) (rpc.Enrolment, error) {
	j.changing.Lock()
	defer j.changing.Unlock()
	switch server, listed := find(j.group(), from.Name); {
	case !listed:
		return rpc.Enrolment{}, fmt.Errorf("it is not a member; run `howdah admin add-jobtracker %s`", from.Name)
	case string(server.Address) != address || from.Name == j.options.Self.Name:
		return rpc.Enrolment{}, fmt.Errorf("the cluster has %s at %s; give the one at %s a new name, and run `howdah admin replace-jobtracker`", from.Name, server.Address, address)
	}
	// This is logged even if it changes nothing, as an earlier one may not be committed.
	var demotion raft.IndexFuture
	err := j.change(ctx, func() raft.Future {
		demotion = j.raft.DemoteVoter(raft.ServerID(from.Name), 0, 0)
		return demotion
	})
	if err != nil {
		return rpc.Enrolment{}, err
	}
	j.network.forget(raft.ServerID(from.Name))
	j.options.Log.Infof("%s has no state, and has no vote until it has caught up", from.Name)
	return rpc.Enrolment{Epoch: j.store.enrolment.Epoch, Index: demotion.Index()}, nil
}

// promote gives a vote to each member that catches up, until ctx ends.
func (j *Journal) promote(ctx context.Context) {
	for pause(ctx) {
		j.changing.Lock()
		for _, server := range j.group().Servers {
			if _, level := j.network.standing(server.ID); level && server.Suffrage != raft.Voter &&
				j.change(ctx, func() raft.Future { return j.raft.AddVoter(server.ID, server.Address, 0, 0) }) == nil {
				j.options.Log.Infof("%s has caught up, and has a vote", server.ID)
			}
		}
		j.changing.Unlock()
	}
}

// Remove takes a member out of the group, unless the rest would have no quorum.
// Asked to remove itself, the leader hands over, and refers the caller on.
func (j *Journal) Remove(ctx context.Context, name string) error {
	j.changing.Lock()
	defer j.changing.Unlock()
	if _, listed := find(j.group(), name); !listed {
		return nil
	}
	if err := j.allowTime(ctx, func() error { return j.checkQuorumWithout(name) }); err != nil {
		return err
	}
	if name == j.options.Self.Name {
		if err := j.HandOver(); err != nil {
			return err
		}
		return rpc.Errorf(rpc.NotLeader, "%s is handing the leadership over", name)
	}
	j.options.Log.Infof("%s is being removed", name)
	return j.change(ctx, func() raft.Future { return j.raft.RemoveServer(raft.ServerID(name), 0, 0) })
}

// otherVoters counts the voters but one, and describes those of them that are not ready.
func (j *Journal) otherVoters(name string) (voters int, absent []string) {
	for _, server := range j.group().Servers {
		if server.Suffrage != raft.Voter || string(server.ID) == name {
			continue
		}
		voters++
		if state := j.stateOf(server); state != rpc.Leading && state != rpc.Following {
			absent = append(absent, fmt.Sprintf("%s is %s", server.ID, state))
		}
	}
	return voters, absent
}

func (j *Journal) checkQuorumWithout(name string) error {
	voters, absent := j.otherVoters(name)
	if voters == 0 {
		return fmt.Errorf("%s is the only JobTracker with a vote; add another first", name)
	}
	if ready := voters - len(absent); ready <= voters/2 {
		return fmt.Errorf("without %s the cluster would lose its quorum: it would need %d of %d JobTrackers, and %s; bring that back, or remove it first",
			name, voters/2+1, voters, absent[0])
	}
	return nil
}

// CanSpare fails if there would be no quorum with that JobTracker shut out. Unlike
// one that is removed, it would still count among those that have a vote.
func (j *Journal) CanSpare(ctx context.Context, name string) error {
	return j.allowTime(ctx, func() error {
		if server, listed := find(j.group(), name); !listed || server.Suffrage != raft.Voter {
			return nil
		}
		others, absent := j.otherVoters(name)
		quorum := (others+1)/2 + 1
		switch {
		case others-len(absent) >= quorum:
			return nil
		case len(absent) > 0:
			return fmt.Errorf("the cluster needs %s for its quorum, as %s; bring that back first, or remove both with `howdah admin remove-jobtracker`", name, absent[0])
		}
		return fmt.Errorf("the cluster needs %s for its quorum; run `howdah admin remove-jobtracker %[1]s` first", name)
	})
}

// allowTime gives a check of the members a moment to pass, since a new leader has
// yet to hear from some.
func (j *Journal) allowTime(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, min(j.network.patience, 2*time.Second))
	defer cancel()
	for {
		if err := check(); err == nil || !pause(ctx) {
			return err
		}
	}
}
