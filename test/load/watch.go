//go:build linux

package main

import (
	"strings"
	"sync/atomic"
	"time"

	"howdah/rpc"
)

const sampleInterval = 100 * time.Millisecond

// A watch follows a cluster and its trackers.
type watch struct {
	cluster *cluster
	fleets  []fleet
	probe   probe

	// inTouch counts the trackers that have had a reply in the latest term.
	term    uint64
	inTouch int
	// starts counts each map's attempts, and launched is the sum.
	starts       map[rpc.JobID][]uint8
	launched     int
	acknowledged []time.Duration
	failed       int

	snapshots string
	samples   []sample
}

// A sample is a moment, and the interval that led up to it.
type sample struct {
	at                     time.Time
	launched, acknowledged int
	cpu                    [jobTrackers]time.Duration
	memory                 [jobTrackers]int
	fleetCPU               time.Duration

	delay        time.Duration // the probe's worst
	snapshotting bool
}

func (s sample) allCPU() time.Duration {
	all := s.fleetCPU
	for _, used := range s.cpu {
		all += used
	}
	return all
}

func newWatch(c *cluster) *watch { return &watch{cluster: c, starts: map[rpc.JobID][]uint8{}} }

// mark takes a sample, and returns its position.
func (w *watch) mark() int {
	var s sample
	for _, f := range w.fleets {
		w.absorb(f.collect())
		s.fleetCPU += f.cpu()
	}
	for i, p := range w.cluster.processes {
		s.cpu[i], s.memory[i] = p.cpu(), p.memory()
	}
	snapshots := w.cluster.snapshots()
	s.snapshotting, w.snapshots = snapshots != w.snapshots || strings.Contains(snapshots, ".tmp"), snapshots
	s.at, s.launched, s.acknowledged, s.delay = time.Now(), w.launched, len(w.acknowledged), w.probe.take()
	w.samples = append(w.samples, s)
	return len(w.samples) - 1
}

func (w *watch) absorb(n news) {
	for _, term := range n.Terms {
		if term > w.term {
			w.term, w.inTouch = term, 0
		}
		if term == w.term {
			w.inTouch++
		}
	}
	for _, task := range n.Launched {
		starts := w.starts[task.Job]
		starts = append(starts, make([]uint8, max(task.Index+1-len(starts), 0))...)
		starts[task.Index]++
		w.starts[task.Job] = starts
	}
	w.failed += n.Failed
	w.launched += len(n.Launched)
	w.acknowledged = append(w.acknowledged, n.Acknowledged...)
}

// until takes samples until something is done. It fails once no map ends any more.
func (w *watch) until(what string, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(sampleInterval) {
		before := len(w.acknowledged)
		if w.mark(); len(w.acknowledged) > before {
			deadline = time.Now().Add(patience)
		} else if time.Now().After(deadline) {
			fail("waited %v for %s", patience, what)
		}
	}
}

// during takes samples while f runs.
func (w *watch) during(f func()) {
	var done atomic.Bool
	go func() {
		f()
		done.Store(true)
	}()
	w.until("the leader", done.Load)
}
