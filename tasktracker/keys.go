package tasktracker

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// renewalInterval is how often the certificate is looked at: a longer timer would
	// stand still while the machine is suspended.
	renewalInterval = time.Minute
	renewalPause    = time.Second
)

// A keeper keeps a tracker's certificate, and its list of the revoked, up to date.
type keeper struct {
	*Tracker
	jobTrackers func() []conf.Daemon
	// heard has the digest of the leader's revocations, from the latest heartbeat.
	heard chan int64
}

// revokedFile is with the logs, which outlast a restart as scratch space does not.
func (k *keeper) revokedFile() string {
	return filepath.Join(conf.TaskLogDir.Get(k.conf), k.keys.Self().Name+rpc.RevocationsSuffix)
}

// revive recalls the revocations, and renews a certificate that expired while the tracker was off.
func (k *keeper) revive(ctx context.Context) error {
	if err := k.keys.Recall(k.revokedFile()); err != nil {
		return err
	}
	for told := false; ctx.Err() == nil && k.keys.Self().Expires < time.Now().UnixNano(); told = true {
		err := k.keys.Renew(ctx, k.jobTrackers())
		if rpc.CodeOf(err) == rpc.Refused {
			return fmt.Errorf("cannot renew the certificate: %w", err)
		}
		if err == nil {
			break
		}
		if !told {
			k.log.WithError(err).Warn("waiting for a leader to renew the certificate")
		}
		_ = rpc.Pause(ctx, renewalPause) // the loop checks ctx
	}
	return nil
}

func (k *keeper) run(ctx context.Context) {
	var known int64
	for ticks := time.Tick(renewalInterval); ; {
		select {
		case digest := <-k.heard:
			if digest != known && k.fetchRevocations(ctx) {
				known = digest
			}
		case <-k.keys.Doubted():
			k.renew(ctx)
		case <-ticks:
			if k.keys.Due() {
				k.renew(ctx)
			}
		case <-ctx.Done():
			return
		}
	}
}

// hear takes the digest from a heartbeat's reply. If it is dropped, the next brings it again.
func (k *keeper) hear(digest int64) {
	if k == nil {
		return
	}
	select {
	case k.heard <- digest:
	default:
	}
}

func (k *keeper) fetchRevocations(ctx context.Context) bool {
	revoked, err := rpc.GetRevocations.Call(ctx, k.leader, rpc.Empty{})
	if err := k.keys.Keep(revoked, k.revokedFile()); err != nil {
		k.log.Warn(err)
	}
	return err == nil
}

func (k *keeper) renew(ctx context.Context) {
	if err := k.keys.Renew(ctx, k.jobTrackers()); err == nil {
		k.log.Info("renewed the certificate")
	} else if ctx.Err() == nil {
		k.log.WithError(err).Warn("cannot renew the certificate yet")
	}
	_ = rpc.Pause(ctx, renewalPause) // so that a server which refuses them all is not swamped
}
