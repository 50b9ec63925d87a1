package rpc

import (
	"reflect"
	"testing"

	"howdah/rpc/pack"
	"howdah/rpc/pack/packtest"
)

func TestEveryFieldOfAPackedMessageTravels(t *testing.T) {
	packtest.Complete(t, (*Heartbeat).pack)
	packtest.Complete(t, (*HeartbeatReply).pack)
	packtest.Complete(t, (*Assignment).pack)
	packtest.Complete(t, (*TaskResult).pack)
	packtest.Complete(t, (*Error).pack)
}

func TestRecycledHeartbeatLeavesNoTraceInTheNext(t *testing.T) {
	old := Heartbeat{Attempts: []AttemptReport{{Status: "old", Counters: Counters{{CounterName{"old", "old"}, 1}}}}}
	old.Recycle()
	var written pack.Coder
	want := Heartbeat{Attempts: []AttemptReport{{Counters: Counters{{Value: 2}}}}}
	want.pack(&written)
	got, reader := Heartbeat{}, pack.Reader(written.Bytes)
	if got.pack(&reader); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
