package leader

import (
	"context"
	"maps"
	"slices"

	"howdah/conf"
	"howdah/rpc"
)

// GetCluster implements rpc.GetCluster, but for the list of JobTrackers.
func (l *Leader) GetCluster(ctx context.Context) (rpc.ClusterStatus, error) {
	status := rpc.ClusterStatus{Leader: l.options.Name, Term: l.term.Number()}
	err := l.decide(ctx, func() error {
		status.LiveJobs = len(l.draft.Jobs)
		status.TaskTrackers = l.dispatcher.Trackers()
		status.Drained = slices.Sorted(maps.Keys(l.draft.Drained))
		return nil
	})
	if err != nil {
		return status, err
	}
	return status, l.verify(ctx)
}

// ListQueues implements rpc.ListQueues.
func (l *Leader) ListQueues(ctx context.Context, _ rpc.Peer, _ rpc.Empty) (queues []rpc.QueueStatus, err error) {
	err = l.decide(ctx, func() error {
		queues = l.dispatcher.Queues()
		return nil
	})
	return queues, err
}

// Share puts the jobs under other rules.
func (l *Leader) Share(rules conf.Sharing) {
	l.mu.Lock()
	defer l.unlock()
	l.dispatcher.Share(rules)
}

// DrainTracker implements rpc.DrainTracker.
func (l *Leader) DrainTracker(ctx context.Context, _ rpc.Peer, drain rpc.Drain) (rpc.Empty, error) {
	return rpc.Empty{}, l.decide(ctx, func() error { return l.dispatcher.Drain(drain) })
}

// ListHosts decommissions the trackers that the lists do not admit, and no others.
func (l *Leader) ListHosts(ctx context.Context, lists conf.HostLists) (report rpc.NodesReport, err error) {
	err = l.decide(ctx, func() error {
		report = l.dispatcher.ListHosts(lists)
		return nil
	})
	return report, err
}

// AdoptHosts is ListHosts for a cluster that has never had any lists. It reports
// whether these are the ones in force.
func (l *Leader) AdoptHosts(lists conf.HostLists) bool {
	l.mu.Lock()
	defer l.unlock()
	if l.draft.Hosts == nil {
		if !lists.Equal(conf.HostLists{}) {
			l.dispatcher.ListHosts(lists)
		}
		return true
	}
	return l.draft.Hosts.Equal(lists)
}
