//go:build linux

package main

import (
	"strings"
	"sync"
	"syscall"
	"time"
)

// A daemon is a JobTracker or a TaskTracker on a host of its own. It is started
// again whenever it has ended, unless someone is keeping it down.
type daemon struct {
	name string
	host host
	// disks has those that can be filled.
	disks []disk

	mu       sync.Mutex
	current  *process
	keptDown int
}

// supervise never returns. A daemon may end unbidden only with an excuse.
func (d *daemon) supervise(confDir string, excused func(lastWords string, since time.Time) bool) {
	role, _, _ := strings.Cut(d.name, "-")
	for ; ; time.Sleep(20 * time.Millisecond) {
		d.mu.Lock()
		if d.keptDown > 0 {
			d.mu.Unlock()
			continue
		}
		p := startHowdah(d.host.Namespace, confDir, d.name, role, d.name)
		d.current = p
		d.mu.Unlock()

		<-p.ended
		// The exit code is -1 after a signal that was not caught.
		if obeyed := p.doomed.Load() && p.cmd.ProcessState.ExitCode() <= 0; !obeyed && !excused(p.lastWords(), time.Now()) {
			fail("%s ended with %v: %s", d.name, p.cmd.ProcessState, p.lastWords())
		}
	}
}

// process returns the latest, or nil before the first.
func (d *daemon) process() *process {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current
}

func (d *daemon) running() bool { return d.process() != nil && d.process().running() }

func (d *daemon) pid() int { return d.process().cmd.Process.Pid }

// withChildren returns the ids of the daemon's process and of its children.
func (d *daemon) withChildren() []int {
	pids := []int{d.pid()}
	for _, c := range children() {
		if c.tracker == d.name {
			pids = append(pids, c.pid)
		}
	}
	return pids
}

// end sends a signal that must end the daemon, and keeps it down until restart.
func (d *daemon) end(signal syscall.Signal) (restart func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.keptDown++
	p := d.current
	p.end(signal)
	return func() {
		p.succeeded()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.keptDown--
	}
}

func (d *daemon) kill() (restart func()) { return d.end(syscall.SIGKILL) }
func (d *daemon) stop() (restart func()) { return d.end(syscall.SIGTERM) }
func (d *daemon) freeze() (thaw func())  { return freeze(d.pid()) }

// each does one thing to several daemons.
func each(daemons []*daemon, do func(*daemon) func()) (undo func()) {
	var undos []func()
	for _, d := range daemons {
		undos = append(undos, do(d))
	}
	return all(undos...)
}

func hostsOf(daemons []*daemon) (hosts []host) {
	for _, d := range daemons {
		hosts = append(hosts, d.host)
	}
	return hosts
}
