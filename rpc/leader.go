package rpc

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"howdah/conf"
)

const (
	// electionPatience is how long a call waits for JobTrackers that are up to
	// choose a leader.
	electionPatience = 5 * time.Second
	electionPause    = 25 * time.Millisecond
)

// A Leader calls whichever JobTracker leads. A call fails as Unavailable at
// once if none answers, and after a few seconds if they have no leader.
type Leader struct {
	members []*Client
	last    atomic.Int64 // the member that answered last
}

// NewLeader returns a Leader that looks among members.
func NewLeader(members ...*Client) *Leader { return &Leader{members: members} }

// DialLeader returns a Leader that reaches a configured cluster over mutual TLS.
func DialLeader(jobTrackers []conf.Daemon, keys *Credentials) *Leader {
	var members []*Client
	for _, d := range jobTrackers {
		members = append(members, NewClient(d.Address, keys.Dialer(d.Address, RoleJobTracker)))
	}
	return NewLeader(members...)
}

// Close drops the connections.
func (l *Leader) Close() {
	for _, member := range l.members {
		member.Close()
	}
}

func (l *Leader) route(ctx context.Context, try func(*Client) error) error {
	giveUp := time.Now().Add(electionPatience)
	for {
		failures, anyUp, err := l.round(try)
		if failures == nil {
			return err
		}
		detail := strings.Join(failures, "; ")
		if !anyUp {
			return Errorf(Unavailable, "the cluster is down: no JobTracker answers (%s); start it with start-mapred.sh", detail)
		}
		if time.Now().After(giveUp) {
			return Errorf(Unavailable, "the cluster has no leader (%s); more than half of its JobTrackers must be running", detail)
		}
		if err := Pause(ctx, electionPause); err != nil {
			return err
		}
	}
}

// round tries each member at most once, following redirects. It returns the
// leader's answer or, if none led, why each failed.
func (l *Leader) round(try func(*Client) error) (failures []string, anyUp bool, answer error) {
	tried := make([]bool, len(l.members))
	for next := int(l.last.Load()); next >= 0; {
		tried[next] = true
		err := try(l.members[next])
		failure, _ := errors.AsType[*Error](err)
		if failure == nil || failure.Code != NotLeader && failure.Code != Unavailable {
			l.last.Store(int64(next))
			return nil, true, err
		}
		anyUp = anyUp || failure.Code == NotLeader
		failures = append(failures, failure.Message)
		next = slices.IndexFunc(l.members, func(c *Client) bool { return c.address == failure.Leader })
		if next < 0 || tried[next] {
			next = slices.Index(tried, false)
		}
	}
	return failures, anyUp, nil
}
