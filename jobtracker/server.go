package jobtracker

import (
	"context"
	"net"
	"sync"

	"howdah/jobtracker/leader"
	"howdah/rpc"
)

func (jt *JobTracker) newServer() *rpc.Server {
	server := &rpc.Server{Rejected: func(from net.Addr, cause error) {
		jt.log.WithError(cause).Debugf("turned away a connection from %v", from)
	}}
	server.Administer = jt.policy.Administer
	jt.bindJobs(server)
	bind(jt, server, rpc.SendHeartbeat, jt.sendHeartbeat)
	bind(jt, server, rpc.GetMapEvents, (*leader.Leader).GetMapEvents)
	bind(jt, server, rpc.RefreshQueues, jt.refreshQueues)
	bind(jt, server, rpc.GetCluster, jt.getCluster)
	return server
}

// bind has a method answered by whichever Leader is in office when it is called.
func bind[Request, Reply any](jt *JobTracker, server *rpc.Server, method rpc.Method[Request, Reply], answer handler[Request, Reply]) {
	rpc.Handle(server, method, func(ctx context.Context, peer rpc.Peer, request Request) (reply Reply, err error) {
		l, err := jt.leader(ctx)
		if err != nil {
			return reply, err
		}
		return answer(l, ctx, peer, request)
	})
}

// leader returns this JobTracker's Leader, or says where to find the one that has
// it. If Raft has just chosen this one, it waits for the term to begin.
func (jt *JobTracker) leader(ctx context.Context) (*leader.Leader, error) {
	name := jt.options.Name
	l, changed := jt.office.get()
	if l == nil && changed != nil && jt.journal.Leads() {
		if !jt.journal.Alone() { // or else there is nobody else to try
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, rpc.MaxPark)
			defer cancel()
		}
		select {
		case <-changed:
			l, changed = jt.office.get()
		case <-ctx.Done():
			return nil, rpc.Errorf(rpc.NotLeader, "%s is not yet ready to lead", name)
		}
	}
	switch {
	case l != nil:
		return l, nil
	case changed == nil:
		return nil, rpc.Errorf(rpc.Unavailable, "%s is stopping", name)
	default:
		return nil, jt.journal.Redirect()
	}
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) getCluster(l *leader.Leader, ctx context.Context, _ rpc.Peer, _ rpc.Empty) (rpc.ClusterStatus, error) {
	status, err := l.GetCluster(ctx)
	if jt.keys != nil {
		status.Notices = jt.keys.Notices()
	}
	status.JobTrackers = jt.journal.Members()
	return status, err
}

// An office holds the Leader of the present term, if this JobTracker has one.
type office struct {
	mu      sync.Mutex
	holder  *leader.Leader
	changed chan struct{} // closed at the next change; nil once the office is closed
}

func newOffice() *office { return &office{changed: make(chan struct{})} }

func (o *office) get() (*leader.Leader, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.holder, o.changed
}

func (o *office) set(holder *leader.Leader) { o.change(holder, make(chan struct{})) }

func (o *office) close() { o.change(nil, nil) }

func (o *office) change(holder *leader.Leader, next chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.changed)
	o.holder, o.changed = holder, next
}
