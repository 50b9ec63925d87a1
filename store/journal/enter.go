package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"howdah/conf"
	"howdah/rpc"
)

const (
	firstEntryPause   = 10 * time.Millisecond
	longestEntryPause = 200 * time.Millisecond
	// quietEntry is how long a member may wait for the others before that is news.
	quietEntry   = time.Second
	probeTimeout = 3 * time.Second
)

// enter brings a member that has no state into the group.
//
// Such a member cannot tell a first start from a lost disk. So it founds the group
// only on the word of every other member that there is none. Otherwise it keeps
// out of Raft until a leader has logged that it has no vote, because it may have
// forgotten a vote, or entries that it helped to commit.
func (j *Journal) enter() {
	began, told := time.Now(), ""
	for wait := firstEntryPause; j.store.blank.Load(); wait = min(wait+wait/4, longestEntryPause) {
		err := j.knock()
		if err == nil {
			break
		}
		obstacle := err.Error()
		j.obstacle.Store(&obstacle)
		if rpc.Pause(j.running, wait) != nil {
			return
		}
		if obstacle != told && time.Since(began) > quietEntry {
			told = obstacle
			j.options.Log.Warnf("%s has no state, and %s", j.options.Self.Name, obstacle)
		}
	}
	// The log's earlier entries may give it a vote, or even the only one.
	for j.raft.LastIndex() < j.store.enrolment.Index {
		if !pause(j.running) {
			return
		}
	}
	if err := j.stand(); err != nil {
		j.stop(err)
	}
}

// knock makes one try at founding or joining the group, or says what it waits for.
func (j *Journal) knock() error {
	memories, silent := Survey(j.running, j.options, j.network.keys)
	for _, m := range memories {
		if slices.Contains(m.Founders, j.life) {
			return j.found(m.Founders)
		}
	}
	if i := slices.IndexFunc(memories, func(m rpc.Memory) bool { return m.Leader != "" }); i >= 0 {
		return j.enrol(memories[i].Leader)
	}
	founders := []uint64{j.life}
	for _, m := range memories {
		switch {
		case !m.Unused:
			return fmt.Errorf("waits for a leader, as %s shows that the cluster exists; if most JobTrackers' state is lost, see `howdah admin recover --help`", m.Name)
		case !slices.Equal(m.Members, j.options.Members):
			return fmt.Errorf("waits until %s has the same %s", m.Name, conf.JobTrackerAddresses.Name)
		}
		founders = append(founders, m.Life)
	}
	if len(silent) > 0 {
		return fmt.Errorf("waits for %s, as a first start needs every JobTracker: %w", silent[0].Name, silent[0].Cause)
	}
	return j.found(founders)
}

// found writes the first entry, which lists the members. Each founder writes the same.
func (j *Journal) found(founders []uint64) error {
	j.founders.Store(&founders)
	err := await(j.running, func() raft.Future { return j.raft.BootstrapCluster(groupOf(j.options.Members)) })
	if err == nil {
		err = j.store.settle(rpc.Enrolment{})
	}
	return j.failOn(err)
}

func (j *Journal) enrol(leader string) error {
	enrolment, err := call(j.running, j.network.keys, leader, rpc.Enrol, j.options.Self.Address)
	if err != nil {
		return fmt.Errorf("waits to be admitted: %w", err)
	}
	j.options.Log.Infof("%s has no state, so it joins without a vote until it has caught up", j.options.Self.Name)
	return j.failOn(j.store.settle(enrolment))
}

func (j *Journal) failOn(err error) error {
	if err != nil {
		j.stop(fmt.Errorf("cannot make a store in %s: %w", j.store.dir, err))
	}
	return err
}

// Probe implements rpc.Probe.
func (j *Journal) Probe(context.Context, rpc.Peer, rpc.Empty) (m rpc.Memory, err error) {
	m = rpc.Memory{Name: j.options.Self.Name, Life: j.life, Members: j.options.Members, Blank: true, Unused: true}
	if j.store.blank.Load() {
		return m, nil
	}
	if founders := j.founders.Load(); founders != nil {
		m.Founders = *founders
	}
	m.Members, m.Leader = j.Daemons(), j.Leader()
	m.Blank, m.Unused = false, j.raft.CurrentTerm() <= 1 && j.store.enrolment == rpc.Enrolment{}
	m.Last, err = j.store.last()
	return m, err
}

// An Absentee is a member that did not answer a Survey.
type Absentee struct {
	Name  string
	Cause error
}

// Survey asks the other configured members what they remember.
func Survey(ctx context.Context, o Options, keys *rpc.Credentials) (memories []rpc.Memory, silent []Absentee) {
	answers, failures := make([]rpc.Memory, len(o.Members)), make([]error, len(o.Members))
	var probes sync.WaitGroup
	for i, member := range o.Members {
		if member != o.Self {
			probes.Go(func() { answers[i], failures[i] = probe(ctx, keys, member) })
		}
	}
	probes.Wait()
	for i, member := range o.Members {
		if failures[i] != nil {
			silent = append(silent, Absentee{member.Name, failures[i]})
		} else if member != o.Self {
			memories = append(memories, answers[i])
		}
	}
	return memories, silent
}

func probe(ctx context.Context, keys *rpc.Credentials, member conf.Daemon) (rpc.Memory, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	m, err := call(ctx, keys, member.Address, rpc.Probe, rpc.Empty{})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%s did not answer within %v", member.Address, probeTimeout)
	case err == nil && m.Name != member.Name:
		err = fmt.Errorf("the JobTracker at %s calls itself %s", member.Address, m.Name)
	}
	return m, err
}

func call[Request, Reply any](ctx context.Context, keys *rpc.Credentials, address string, method rpc.Method[Request, Reply], request Request) (Reply, error) {
	client := rpc.NewClient(address, keys.Dialer(address, rpc.RoleJobTracker))
	defer client.Close()
	return method.Call(ctx, client, request)
}
