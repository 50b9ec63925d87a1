package dispatch

import (
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// Revoke ends a holder's certificates.
func (d *Dispatcher) Revoke(revocation rpc.Revocation) {
	if d.propose(&state.Revoke{Revocation: revocation}) {
		d.options.Log.Infof("revoked the certificates of the %v", revocation.Holder)
	}
}
