package leader

import (
	"howdah/rpc"
)

// A watch has whoever must hear of changes to one live job.
type watch struct {
	// outputs and failures follow the lengths of the job's lists of those names.
	// Both also wake their waiters when the job retires.
	outputs, failures gauge
	// holders names the trackers that have reported files of the job.
	holders map[string]struct{}
}

// A gauge wakes its waiters when its value changes.
type gauge struct {
	value   int
	changed chan struct{} // nil while nobody waits
}

// next returns a channel that is closed at the next change from value.
func (g *gauge) next(value int) <-chan struct{} {
	if g.changed == nil {
		g.value, g.changed = value, make(chan struct{})
	}
	return g.changed
}

func (g *gauge) set(value int) {
	if value != g.value {
		g.wake()
	}
}

func (g *gauge) wake() {
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}

// watch returns the watch of a live job.
func (l *Leader) watch(id rpc.JobID) *watch {
	w := l.watches[id]
	if w == nil {
		w = &watch{holders: map[string]struct{}{}}
		l.watches[id] = w
	}
	return w
}

func (l *Leader) retire(status rpc.JobStatus) {
	log := l.options.Log.WithField("job", status.ID.String())
	if status.Failure != "" {
		log = log.WithField("cause", status.Failure)
	}
	log.Infof("job %v", status.State)

	w := l.watch(status.ID)
	delete(l.watches, status.ID)
	w.outputs.wake()
	w.failures.wake()
	for name := range w.holders {
		if s := l.sessions[name]; s != nil {
			l.release(s)
		}
	}
}
