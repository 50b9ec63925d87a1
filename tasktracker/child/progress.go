package child

import (
	"context"
	"time"

	"howdah/rpc"
)

const progressInterval = 500 * time.Millisecond

// reportProgress tells the tracker how the task is doing, after each interval in
// which it had a Beat, until stop is called.
func (a *attempt) reportProgress(ctx context.Context) (stop func()) {
	interval := progressInterval
	if timeout := a.Limits.Timeout; timeout > 0 {
		interval = min(interval, timeout/4)
	}
	stopped, ended := make(chan struct{}), make(chan struct{})
	report := func() {
		defer close(ended)
		for ticks := time.Tick(interval); ; {
			if progress, beaten := a.Progress(); beaten {
				_, _ = rpc.ReportProgress.Call(ctx, a.tracker, progress) // a broken umbilical ends the process
			}
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	}
	reporter := time.AfterFunc(interval, report) // so a brief attempt starts no goroutine
	return func() {
		if !reporter.Stop() {
			close(stopped)
			<-ended
		}
	}
}
