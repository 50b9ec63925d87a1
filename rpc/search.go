package rpc

import (
	"errors"
	"slices"
	"strings"
)

// A search is one call's hunt for the leader. It asks each member at most once
// a round, and never one whose earlier try is still open.
type search struct {
	candidates []candidate
	try        func(*Client) error
	answers    chan answer
	// hint is the address that the latest refusal gave for the leader.
	hint string
}

type candidate struct {
	*Client
	asked   bool   // in this round
	open    bool   // its try has not ended
	refusal *Error // how its latest try ended, if one has
}

type answer struct {
	member int
	err    error
}

// refusal returns nil if the answer is a leader's.
func (a answer) refusal() *Error {
	if refusal, ok := errors.AsType[*Error](a.err); ok && (refusal.Code == NotLeader || refusal.Code == Unavailable) {
		return refusal
	}
	return nil
}

// newSearch begins with the first member asked. answers has room for one from each.
func newSearch(members []*Client, first int, answers chan answer, try func(*Client) error) *search {
	s := &search{try: try, answers: answers}
	for i, member := range members {
		s.candidates = append(s.candidates, candidate{Client: member, asked: i == first, open: i == first})
	}
	return s
}

// widen takes in the members that have become known since the search began.
func (s *search) widen(members []*Client) {
	for _, member := range members[len(s.candidates):min(len(members), cap(s.answers))] {
		s.candidates = append(s.candidates, candidate{Client: member})
	}
}

func (s *search) ask(member int) {
	c := &s.candidates[member]
	c.asked, c.open = true, true
	go func(c *Client) { s.answers <- answer{member, s.try(c)} }(c.Client)
}

// hangUp drops the connections of the silent members, as if they had timed out.
// That also frees the other calls that wait on them.
func (s *search) hangUp() {
	for _, c := range s.candidates {
		if c.open {
			c.Close()
		}
	}
}

// askAnother follows the hint if it can. It reports false once the round is over.
func (s *search) askAnother() bool {
	next := slices.IndexFunc(s.candidates, func(c candidate) bool { return !c.asked && c.address == s.hint })
	if next < 0 {
		next = slices.IndexFunc(s.candidates, func(c candidate) bool { return !c.asked })
	}
	if next >= 0 {
		s.ask(next)
	}
	return next >= 0
}

// askAgain makes a member the next to be asked. One that refused a while ago may lead
// by now, or know who does, and to ask it takes no handshake.
func (s *search) askAgain(member int) {
	s.candidates[member].asked, s.hint = false, s.candidates[member].address
}

func (s *search) newRound() {
	for i := range s.candidates {
		s.candidates[i].asked = s.candidates[i].open
	}
}

// settles takes in an answer, and reports whether it is a leader's.
func (s *search) settles(a answer) bool {
	c := &s.candidates[a.member]
	if c.open, c.refusal = false, a.refusal(); c.refusal != nil {
		s.hint = c.refusal.Leader
	}
	return c.refusal == nil
}

func (s *search) anyOpen() bool {
	return slices.ContainsFunc(s.candidates, func(c candidate) bool { return c.open })
}

func (s *search) anyUp() bool {
	return slices.ContainsFunc(s.candidates, func(c candidate) bool { return c.refusal != nil && c.refusal.Code == NotLeader })
}

// failure says what became of each member.
func (s *search) failure() error {
	var reasons []string
	for _, c := range s.candidates {
		if c.refusal != nil {
			reasons = append(reasons, c.refusal.Message)
		} else {
			reasons = append(reasons, c.address+" did not answer")
		}
	}
	detail := strings.Join(reasons, "; ")
	if s.anyUp() {
		return Errorf(Unavailable, "the cluster has no leader (%s); more than half of its JobTrackers must be running", detail)
	}
	return Errorf(Unavailable, "the cluster is down: no JobTracker answers (%s); start it with start-mapred.sh", detail)
}
