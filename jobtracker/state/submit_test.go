package state

import (
	"testing"

	"howdah/rpc"
)

func TestAUserWhoAbandonsIDsLosesOnlyTheirOwn(t *testing.T) {
	s := New()
	take := func(user string) rpc.JobID {
		id := s.NextJobID(1)
		if _, err := s.Apply(&IssueID{ID: id, User: user}); err != nil {
			t.Fatal(err)
		}
		return id
	}
	adas, bobs := take("ada"), take("bob")
	for range maxUnsubmitted {
		take("bob")
	}
	_, kept := s.Awaits(adas)
	if _, hoarded := s.Awaits(bobs); !kept || hoarded || len(s.Unsubmitted) != maxUnsubmitted {
		t.Errorf("of %d ids, ada's is kept: %t, and bob's first: %t", len(s.Unsubmitted), kept, hoarded)
	}
}
