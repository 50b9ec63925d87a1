package state

import (
	"testing"

	"howdah/rpc/pack/packtest"
)

func TestEveryFieldOfAPackedCommandIsLogged(t *testing.T) {
	packtest.Complete(t, (*Clock).pack)
	packtest.Complete(t, (*Launch).pack)
	packtest.Complete(t, (*End).pack)
}
