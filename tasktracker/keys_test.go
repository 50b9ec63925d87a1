package tasktracker

import (
	"context"
	"testing"

	"howdah/rpc"
)

func TestARestartedTrackerStillShunsARevokedJobTracker(t *testing.T) {
	r := newRig(t, 1)
	authority, err := rpc.NewAuthority(r.dir)
	must(t, err)
	must(t, authority.Issue("tt", rpc.Peer{Name: "tt", Role: rpc.RoleTaskTracker}))
	stolen := rpc.Peer{Name: "jt", Role: rpc.RoleJobTracker, Issued: 1}
	leader := new(rpc.Server)
	rpc.Handle(leader, rpc.GetRevocations, func(context.Context, rpc.Peer, rpc.Empty) (rpc.Revocations, error) {
		return rpc.Revocations{stolen.Holder().String(): stolen.Issued}, nil
	})
	r.leader = rpc.NewClient("leader", leader.InMemory(t.Context(), rpc.Peer{Role: rpc.RoleTaskTracker}))
	k := &keeper{Tracker: r.Tracker}
	restart := func() {
		r.keys, err = rpc.LoadCredentials(r.dir, "tt")
		must(t, err)
		must(t, k.revive(t.Context()))
	}

	restart()
	must(t, r.keys.Check(stolen))
	k.fetchRevocations(t.Context())
	restart()
	if r.keys.Check(stolen) == nil {
		t.Error("it has forgotten the revocation")
	}
}
