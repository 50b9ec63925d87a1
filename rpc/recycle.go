package rpc

import "sync"

// recycled has empty lists of reports. New ones would be a third of a leader's garbage.
var recycled sync.Pool

// Recycle lets a later heartbeat be read into the memory of this one's Attempts. It is
// for a handler that has kept no part of them.
func (h *Heartbeat) Recycle() {
	for i := range h.Attempts {
		h.Attempts[i] = AttemptReport{Counters: h.Attempts[i].Counters.Emptied()}
	}
	if empty := h.Attempts[:0]; cap(empty) > 0 {
		recycled.Put(&empty)
	}
	h.Attempts = nil
}

// Emptied wipes the counters, and returns their memory as a list to read others into.
func (all Counters) Emptied() Counters {
	clear(all)
	return all[:0]
}

func spareReports() []AttemptReport {
	if spare, ok := recycled.Get().(*[]AttemptReport); ok {
		return *spare
	}
	return nil
}
