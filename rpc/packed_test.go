package rpc

import (
	"testing"

	"howdah/rpc/pack/packtest"
)

func TestEveryFieldOfAPackedMessageTravels(t *testing.T) {
	packtest.Complete(t, (*Heartbeat).pack)
	packtest.Complete(t, (*HeartbeatReply).pack)
	packtest.Complete(t, (*Assignment).pack)
	packtest.Complete(t, (*TaskResult).pack)
	packtest.Complete(t, (*Error).pack)
}
