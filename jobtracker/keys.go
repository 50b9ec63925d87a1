package jobtracker

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"howdah/conf"
	"howdah/jobtracker/access"
	"howdah/jobtracker/leader"
	"howdah/rpc"
)

// openKeys loads the JobTracker's credentials, and starts its audit log.
func (jt *JobTracker) openKeys(c *conf.Config) (err error) {
	self := rpc.Holder{Role: rpc.RoleJobTracker, Name: jt.options.Name}
	if jt.keys, err = rpc.LoadDaemonCredentials(conf.KeysDir.Get(c), self); err != nil {
		return err
	}
	if jt.options.Sealer, err = rpc.LoadSealer(conf.KeysDir.Get(c), self.Name); err != nil {
		return err
	}
	files := filepath.Join(conf.StateDir.Get(c), self.Name)
	jt.audit, jt.revokedFile = access.NewAudit(files+".audit.log", jt.log), files+rpc.RevocationsSuffix
	jt.bindKeys(jt.server)
	jt.server.Audit = jt.audit.Record
	jt.server.Admitted = (&herald{log: jt.log.Warn, keys: jt.keys, told: map[string]time.Time{}}).greet
	return jt.keys.Recall(jt.revokedFile)
}

// learn puts committed revocations into force.
func (jt *JobTracker) learn(revoked rpc.Revocations) {
	if jt.keys == nil {
		return
	}
	if err := jt.keys.Keep(revoked, jt.revokedFile); err != nil {
		jt.log.Warn(err)
	}
}

// bindKeys binds the methods that an embedded JobTracker has no use for.
func (jt *JobTracker) bindKeys(server *rpc.Server) {
	revocations := func(*leader.Leader, context.Context, rpc.Peer, rpc.Empty) (rpc.Revocations, error) {
		known, _ := jt.keys.Revocations()
		return known, nil
	}
	bind(jt, server, rpc.ListRevocations, revocations)
	bind(jt, server, rpc.GetRevocations, revocations)
	bind(jt, server, rpc.Revoke, func(l *leader.Leader, ctx context.Context, _ rpc.Peer, r rpc.Revocation) (rpc.Empty, error) {
		return rpc.Empty{}, jt.revoke(ctx, l, r)
	})
	bind(jt, server, rpc.RenewCertificate, func(_ *leader.Leader, _ context.Context, applicant rpc.Peer, key []byte) ([][]byte, error) {
		return jt.keys.Certify(applicant, key)
	})
}

func (jt *JobTracker) revoke(ctx context.Context, l *leader.Leader, r rpc.Revocation) error {
	// A revocation cannot be undone, and one that is dated ahead would cover new certificates.
	const clockSkew = time.Hour
	switch self := jt.keys.Self(); {
	case time.Until(time.Unix(0, r.Through)) > clockSkew:
		return fmt.Errorf("your clock is more than %v ahead of %s's; set it right first", clockSkew, self.Name)
	case r.Holder == self.Holder():
		return fmt.Errorf("%s leads, and cannot revoke itself; have another JobTracker lead first", self.Name)
	case r.Holder.Role == rpc.RoleJobTracker:
		if err := jt.journal.CanSpare(ctx, r.Holder.Name); err != nil {
			return err
		}
	}
	return l.Revoke(ctx, r)
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) sendHeartbeat(l *leader.Leader, ctx context.Context, from rpc.Peer, beat rpc.Heartbeat) (rpc.HeartbeatReply, error) {
	reply, err := l.SendHeartbeat(ctx, from, beat)
	beat.Recycle()
	if jt.keys == nil {
		return reply, err
	}
	_, reply.Revocations = jt.keys.Revocations()
	reply.JobTrackers = jt.journal.Addresses()
	// The tracker may have been revoked while its call was parked, and is then to get no secret.
	if err = cmp.Or(err, jt.keys.Check(from)); err != nil {
		return rpc.HeartbeatReply{}, err
	}
	return reply, nil
}

// A herald logs coming expiries, each once a day: the authority's, and callers' own.
type herald struct {
	log  func(...any)
	keys *rpc.Credentials

	mu   sync.Mutex
	told map[string]time.Time
}

func (h *herald) greet(caller rpc.Peer) {
	notices := h.keys.Notices()
	if caller.Role == rpc.RoleUser {
		notices = append(notices, rpc.ExpiryNotice(caller.Holder(), time.Unix(0, caller.Expires)))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, notice := range notices {
		if notice != "" && time.Since(h.told[notice]) > 24*time.Hour {
			h.told[notice] = time.Now()
			h.log(notice)
		}
	}
}
