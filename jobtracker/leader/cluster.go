package leader

import (
	"context"
	"slices"
	"strings"

	"howdah/rpc"
)

// GetCluster implements rpc.GetCluster, but for the list of JobTrackers.
func (l *Leader) GetCluster(ctx context.Context) (rpc.ClusterStatus, error) {
	status := rpc.ClusterStatus{Leader: l.options.Name, Term: l.term.Number()}
	err := l.decide(ctx, func() error {
		status.LiveJobs = len(l.draft.Jobs)
		for name, s := range l.sessions {
			info, busy := s.tracker.Info, s.tracker.Busy
			status.TaskTrackers = append(status.TaskTrackers, rpc.TaskTrackerStatus{
				Name: name, Address: info.Address, Rack: info.Location.Rack, Heard: s.heard,
				MapSlots: info.MapSlots, ReduceSlots: info.ReduceSlots,
				RunningMaps: busy[rpc.MapTask], RunningReduces: busy[rpc.ReduceTask],
			})
		}
		return nil
	})
	if err != nil {
		return status, err
	}
	slices.SortFunc(status.TaskTrackers, func(a, b rpc.TaskTrackerStatus) int { return strings.Compare(a.Name, b.Name) })
	return status, l.verify(ctx)
}
