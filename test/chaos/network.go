//go:build linux

package main

import (
	"fmt"
	"sync/atomic"

	"howdah/test/rig"
)

// A host is a network namespace. The sandbox's own is never cut off from any.
type host = rig.Host

var cutsMade atomic.Int32

func newHost(name string) host { return get(rig.NewHost(name)) }

func ip(namespace string, commands ...string) { must(rig.IP(namespace, commands...)) }

// drop has the router lose, in silence, every packet from some hosts to others.
func drop(from, to []host) (heal func()) {
	var adds, deletes []string
	preference := cutsMade.Add(1)%30_000 + 1 // tells the rules from those of an overlapping cut
	for _, a := range from {
		for _, b := range to {
			if a != b {
				rule := fmt.Sprintf("preference %d from %s to %s blackhole", preference, a.IP, b.IP)
				adds, deletes = append(adds, "rule add "+rule), append(deletes, "rule delete "+rule)
			}
		}
	}
	ip("", adds...)
	return func() { ip("", deletes...) }
}

// part cuts one host off from others, both ways.
func part(one host, others []host) (heal func()) {
	return all(drop([]host{one}, others), drop(others, []host{one}))
}

func all(actions ...func()) func() {
	return func() {
		for _, action := range actions {
			action()
		}
	}
}
