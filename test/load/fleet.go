//go:build linux

package main

import (
	"encoding/gob"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"howdah/conf"
	"howdah/jobtracker/heap"
	"howdah/rpc"
)

const (
	fleetCommand = "fleet"
	// fleetSize keeps a process under a limit of 16,384 descriptors, when each of
	// its trackers has a connection to each JobTracker.
	fleetSize = 5000
	// joiners is how many of its trackers join at a time.
	joiners = 32
	// fleetMemory is filled before any garbage is collected. Real trackers share no heap,
	// so they are never all held up by one collection.
	fleetMemory = 3 << 30
)

// A fleet is a process full of simulated trackers.
type fleet struct {
	process
	orders *gob.Encoder
	news   *gob.Decoder
}

// A commission is a fleet's first order. Each later one asks for its news.
type commission struct {
	KeysDir     string
	JobTrackers []conf.Daemon
	First, End  int // the trackers' numbers
	MapTime     time.Duration
}

// news is what trackers have seen.
type news struct {
	// Terms has a term for each tracker that has had its first reply in it.
	Terms []uint64
	// Failed counts the heartbeats that found no leader.
	Failed int
	// Launched has the maps that were started.
	Launched []rpc.TaskID
	// Acknowledged has, for each map, the time from its end to the reply to its result.
	Acknowledged []time.Duration
}

func startFleet(c commission) fleet {
	cmd := exec.Command(get(os.Executable()), fleetCommand)
	cmd.Stderr = os.Stderr
	f := fleet{orders: gob.NewEncoder(get(cmd.StdinPipe())), news: gob.NewDecoder(get(cmd.StdoutPipe()))}
	f.process = start(cmd)
	must(f.orders.Encode(c))
	return f
}

// collect returns what has happened since it was last called.
func (f fleet) collect() (n news) {
	must(f.orders.Encode(true))
	must(f.news.Decode(&n))
	return n
}

// A diary gathers a fleet's news.
type diary struct {
	mu   sync.Mutex
	news news
}

func (d *diary) note(add func(*news)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	add(&d.news)
}

// serveFleet is the main function of a fleet.
func serveFleet() {
	debug.SetGCPercent(-1)
	heap.UseHugePages()
	debug.SetMemoryLimit(fleetMemory)
	runtime.GOMAXPROCS(1) // there are several fleets, and idle threads would only spin
	orders, out := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var c commission
	must(orders.Decode(&c))
	var d diary
	go func() {
		joining := make(chan struct{}, joiners)
		for i := c.First; i < c.End; i++ {
			joining <- struct{}{}
			go newTracker(i, c, &d).live(sync.OnceFunc(func() { <-joining }))
		}
		runtime.GC() // so that the next is far off
	}()
	for orders.Decode(new(bool)) == nil {
		var latest news
		d.note(func(n *news) { latest, *n = *n, news{} })
		must(out.Encode(latest))
	}
}
