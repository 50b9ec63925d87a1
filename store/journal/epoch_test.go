package journal

import (
	"testing"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

func TestMembersThatAreRefoundedAtOnceGetDifferentEpochs(t *testing.T) {
	o := Options{Members: []conf.Daemon{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	now, chosenBy := time.Now(), map[uint64]string{}
	for _, last := range []rpc.Position{{Term: 2}, {Term: 1 << 50}} {
		for later := range 10 {
			for _, o.Self = range o.Members {
				epoch := newEpoch(o, now.Add(time.Duration(later)*time.Millisecond), last)
				if other, taken := chosenBy[epoch]; taken && other != o.Self.Name || epoch <= last.Term {
					t.Fatalf("after term %d, %s chooses epoch %d, as %q did", last.Term, o.Self.Name, epoch, other)
				}
				chosenBy[epoch] = o.Self.Name
			}
		}
	}
}
