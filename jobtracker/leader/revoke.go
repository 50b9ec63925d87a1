package leader

import (
	"context"

	"howdah/rpc"
)

// Revoke returns once the revocation is committed.
func (l *Leader) Revoke(ctx context.Context, revocation rpc.Revocation) error {
	return l.decide(ctx, func() error {
		l.dispatcher.Revoke(revocation)
		return nil
	})
}
