package jobtracker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"howdah/jobtracker/leader"
	"howdah/rpc"
)

const (
	// relayPatience is for each tracker, and relayBudget for all: the user's call must not time out.
	relayPatience, relayBudget = rpc.MaxPark + time.Second, 4 * time.Second
	// lineLife is how long a connection to a tracker is kept after its last use.
	lineLife = time.Minute
	// silence is how long a tracker that did not answer in time is passed over.
	silence = 10 * time.Second
	// followPause paces one who follows an attempt that no tracker has started.
	followPause = 100 * time.Millisecond
)

// A logRelay fetches attempts' logs from TaskTrackers, which know no ACL.
type logRelay struct {
	mu    sync.Mutex
	lines map[string]*line // by address
	// standIn served the archive last, and has its indexes at hand.
	standIn string
}

type line struct {
	*rpc.Client
	hangUp      *time.Timer
	silentUntil time.Time
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) getTaskLog(l *leader.Leader, ctx context.Context, _ rpc.Peer, query rpc.LogQuery) (rpc.LogPage, error) {
	if jt.keys == nil {
		return rpc.LogPage{}, rpc.Errorf(rpc.Refused, "an embedded cluster serves no logs")
	}
	if err := query.Check(); err != nil {
		return rpc.LogPage{}, err
	}
	where, err := l.FindLogs(ctx, query)
	if err != nil {
		return rpc.LogPage{}, err
	}
	query.Tracker = where.Tracker
	page, err := jt.relay.fetch(ctx, jt.keys, where, query)
	if err == nil && where.Running && !page.Running && page.Empty() {
		if page.Running = true; query.Park {
			_ = rpc.Pause(ctx, followPause) // the caller may have gone
		}
	}
	return page, err
}

func (r *logRelay) fetch(ctx context.Context, keys *rpc.Credentials, where leader.Whereabouts, query rpc.LogQuery) (rpc.LogPage, error) {
	ctx, cancel := context.WithTimeout(ctx, relayBudget)
	defer cancel()
	r.mu.Lock()
	addresses := slices.Concat([]string{where.Address, r.standIn}, where.StandIns)
	r.mu.Unlock()
	for i, address := range addresses {
		if address == "" || slices.Contains(addresses[:i], address) {
			continue
		}
		page, err := r.ask(ctx, keys, address, query)
		if err == nil && i > 0 {
			r.mu.Lock()
			r.standIn = address
			r.mu.Unlock()
		}
		if err == nil || rpc.CodeOf(err) == rpc.Refused && i == 0 {
			return page, err
		}
	}
	return rpc.LogPage{}, fmt.Errorf("%s is gone or silent, and no other TaskTracker could read the archive; start one, and ask again", query.Tracker)
}

func (r *logRelay) ask(ctx context.Context, keys *rpc.Credentials, address string, query rpc.LogQuery) (page rpc.LogPage, err error) {
	to, silent := r.lineTo(keys, address)
	if silent {
		return page, context.DeadlineExceeded
	}
	limited, cancel := context.WithTimeout(ctx, relayPatience)
	defer cancel()
	page, err = rpc.ServeTaskLog.Call(limited, to, query)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		to.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		to.silentUntil = time.Now().Add(silence)
	}
	return page, err
}

func (r *logRelay) lineTo(keys *rpc.Credentials, address string) (to *line, silent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if to = r.lines[address]; to != nil && to.hangUp.Stop() {
		to.hangUp.Reset(lineLife)
		return to, time.Now().Before(to.silentUntil)
	}
	to = &line{Client: rpc.NewClient(address, keys.Dialer(address, rpc.RoleTaskTracker))}
	to.hangUp = time.AfterFunc(lineLife, func() {
		to.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.lines[address] == to {
			delete(r.lines, address)
		}
	})
	if r.lines == nil {
		r.lines = map[string]*line{}
	}
	r.lines[address] = to
	return to, false
}
