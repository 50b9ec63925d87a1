package tasktracker

import (
	"errors"
	"net"

	"howdah/conf"
	"howdah/rpc"
	"howdah/rpc/httpport"
)

// tallies count the attempts that have ended, by kind and by state.
type tallies [rpc.CleanupTask + 1][rpc.AttemptKilled + 1]int64

// Routes lists all that the tracker answers over HTTP.
func (t *Tracker) Routes() []httpport.Route {
	return httpport.Monitoring(t.ready, httpport.Meter(t.measure))
}

// share serves them on the tracker's port, and returns the listener for the rest.
func (t *Tracker) share() net.Listener {
	t.mu.Lock()
	defer t.mu.Unlock()
	site := &httpport.Site{Self: conf.Daemon{Address: t.info.Address}, Keys: t.keys, Routes: t.Routes(), Log: t.log}
	return site.Share(t.listener)
}

// ready does not say what ails the tracker, as anybody may ask.
func (t *Tracker) ready() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !t.inTouch.Load():
		return errors.New("not in touch with a leader")
	case t.unhealthy() != "":
		return errors.New("unhealthy; `howdah admin status` says why")
	}
	return nil
}

func (t *Tracker) measure(r httpport.Readings) {
	r.Flag("ready", "Whether /readyz succeeds.", t.ready() == nil, nil)
	t.mu.Lock()
	slots, busy, ended := [...]int{t.info.MapSlots, t.info.ReduceSlots}, t.busy, t.ended
	t.mu.Unlock()
	for kind := range slots {
		labels := httpport.Labels{"kind": rpc.TaskKind(kind).String()}
		r.Gauge("tasktracker_slots", "Slots that the tracker has.", int64(slots[kind]), labels)
		r.Gauge("tasktracker_slots_busy", "Slots that attempts take.", int64(busy[kind]), labels)
	}
	for kind := range ended {
		for state, name := range map[rpc.AttemptState]string{rpc.AttemptSucceeded: "succeeded", rpc.AttemptFailed: "failed", rpc.AttemptKilled: "killed"} {
			r.Counter("tasktracker_attempts_total", "Attempts that have ended.", ended[kind][state],
				httpport.Labels{"kind": rpc.TaskKind(kind).String(), "state": name})
		}
	}
	r.Gauge("tasktracker_shuffle_connections", "Connections over which other trackers fetch map output.", t.fetchers.Load(), nil)
	for _, disk := range t.disks.All() {
		state, labels := disk.State(), httpport.Labels{"dir": disk.Dir}
		r.Flag("tasktracker_disk_usable", "Whether a local directory is in use.", state.Fault == nil, labels)
		r.Gauge("tasktracker_disk_free_bytes", "Room on a local directory's disk.", state.Free, labels)
	}
}
