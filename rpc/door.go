package rpc

import (
	"sync"
	"time"
)

const (
	// doorWidth handshakes take a few hundredths of a second of one core.
	doorWidth = 32
	// doorPatience keeps callers that say nothing from shutting others out.
	doorPatience = 100 * time.Millisecond
)

// A Door bounds the TLS handshakes that are under way. Go runs goroutines in turn,
// so thousands of them would keep Raft waiting for longer than its lease. The rest
// of a crowd waits in the kernel's backlog, at no cost.
type Door chan struct{}

// NewDoor returns an empty Door.
func NewDoor() Door { return make(Door, doorWidth) }

// Enter waits for a place, and returns the function that gives it up.
func (d Door) Enter() (through func()) {
	d <- struct{}{}
	leave := sync.OnceFunc(func() { <-d })
	overdue := time.AfterFunc(doorPatience, leave)
	return func() {
		overdue.Stop()
		leave()
	}
}
