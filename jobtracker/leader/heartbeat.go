package leader

import (
	"context"

	"howdah/jobtracker/dispatch"
	"howdah/rpc"
)

// SendHeartbeat implements rpc.SendHeartbeat.
func (l *Leader) SendHeartbeat(ctx context.Context, from rpc.Peer, beat rpc.Heartbeat) (reply rpc.HeartbeatReply, err error) {
	if err := l.enter(ctx); err != nil {
		return reply, err
	}
	var call *dispatch.Call
	var parked bool
	err = l.decide(ctx, func() (err error) {
		var woken chan struct{}
		if call, err = l.dispatcher.Heartbeat(from.Name, &beat, func() { close(woken) }); err != nil {
			return err
		}
		if parked = call.Parked(); parked {
			l.gate.leave()
			woken = make(chan struct{})
			parking, cancel := context.WithTimeout(ctx, call.Park)
			defer cancel()
			l.park(parking, woken)
		}
		reply = l.dispatcher.Answer(call)
		return nil
	})
	if !parked {
		l.gate.leave()
	}
	if call != nil {
		l.mu.Lock()
		l.dispatcher.Finish(call)
		l.mu.Unlock()
	}
	for _, launch := range reply.Launch {
		if brief := launch.Job; brief != nil && len(brief.Secrets) > 0 {
			brief.Secrets = l.options.Sealer.Open(launch.Attempt.Task.Job, brief.Secrets)
		}
	}
	reply.Term = l.term.Number()
	return reply, err
}

// GetMapEvents implements rpc.GetMapEvents.
func (l *Leader) GetMapEvents(ctx context.Context, _ rpc.Peer, query rpc.MapEventQuery) (page rpc.MapEvents, err error) {
	if query.Term > l.term.Number() {
		return page, l.notLeader()
	}
	parking, cancel := context.WithTimeout(ctx, rpc.MaxPark)
	defer cancel()
	page.Next = query.From
	err = l.decide(ctx, func() error {
		for {
			job := l.draft.Jobs[query.Job]
			if job == nil {
				return rpc.Errorf(rpc.NotFound, "%v is not running", query.Job)
			}
			if page.Next < 0 || page.Next > len(job.Outputs) {
				return rpc.Errorf(rpc.Refused, "%v has no map event %d", query.Job, page.Next)
			}
			page = l.draft.MapEvents(job, page.Next)
			if len(page.Events) > 0 || !l.park(parking, l.watch(query.Job).outputs.next(len(job.Outputs))) {
				return nil
			}
		}
	})
	return page, err
}
