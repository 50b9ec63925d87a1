package rpc

import (
	"testing"

	"howdah/rpc/pack/packtest"
)

func TestEveryFieldOfAHeartbeatAndItsReplyTravels(t *testing.T) {
	packtest.Complete(t, (*Heartbeat).pack)
	packtest.Complete(t, (*HeartbeatReply).pack)
	packtest.Complete(t, (*Error).pack)
}
