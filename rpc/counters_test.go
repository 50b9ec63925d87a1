package rpc

import (
	"math"
	"slices"
	"testing"
)

func TestCountersSurvivePacking(t *testing.T) {
	want := Counters{{commonCounters[1], math.MinInt64}, {CounterName{}, 0}, {CounterName{FrameworkGroup, "not UTF-8: \xff"}, 300}}
	packed, _ := want.MarshalBinary()
	var got Counters
	if err := got.UnmarshalBinary(packed); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if err := new(Counters).UnmarshalBinary([]byte{2, 100, 0}); err == nil {
		t.Error("a position beyond the common counters was read")
	}
}
