package rpc

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestFullDoorOpensWhenOneIsThroughOrHasStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		door, start := NewDoor(), time.Now()
		time.AfterFunc(time.Millisecond, door.Enter())
		for range doorWidth - 1 {
			door.Enter()
		}
		for _, want := range []time.Duration{time.Millisecond, doorPatience} {
			if door.Enter(); time.Since(start) != want {
				t.Errorf("entered after %v, want %v", time.Since(start), want)
			}
		}
	})
}
