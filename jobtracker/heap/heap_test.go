package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyPointersEarnRoomForGarbage(t *testing.T) {
	t.Setenv("GOGC", "")
	SpaceCollections()
	await := func(what string, holds func(percent uint64) bool) {
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
			runtime.GC()
			if metrics.Read(gogc); holds(gogc[0].Value.Uint64()) {
				return
			}
		}
		t.Fatalf("with %s, GOGC stayed %d", what, gogc[0].Value.Uint64())
	}
	pointers, bytes := make([]*byte, cheapScan/2), make([]byte, cheapScan)
	await("pointers", func(percent uint64) bool { return percent > 200 })
	runtime.KeepAlive(pointers)
	await("bytes alone", func(percent uint64) bool { return percent == 100 })
	runtime.KeepAlive(bytes)
}
