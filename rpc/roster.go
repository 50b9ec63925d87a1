package rpc

import (
	"slices"
	"sync"
	"sync/atomic"

	"howdah/conf"
)

// newcomersPerCall is how many JobTrackers one call may learn of, and try.
const newcomersPerCall = 4

// A roster has the JobTrackers that a Leader was given, and then those that they
// have told it of. It only grows, so a member keeps its place.
type roster struct {
	known atomic.Pointer[[]*Client]
	// dialer is nil if there can be no others.
	dialer  func(address string) Dialer
	growing sync.Mutex
}

func (r *roster) members() []*Client { return *r.known.Load() }

func (r *roster) meet(addresses ...string) {
	r.growing.Lock()
	defer r.growing.Unlock()
	for _, address := range addresses {
		if r.dialer != nil && address != "" && !slices.ContainsFunc(r.members(), func(c *Client) bool { return c.address == address }) {
			members := append(slices.Clip(r.members()), NewClient(address, r.dialer(address)))
			r.known.Store(&members)
		}
	}
}

// JobTrackers returns the addresses that are known by now, with no names.
func (r *roster) JobTrackers() (all []conf.Daemon) {
	for _, member := range r.members() {
		all = append(all, conf.Daemon{Address: member.address})
	}
	return all
}
