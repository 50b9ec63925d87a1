package tasklog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"howdah/rpc"
)

// An attempt's logs, as in rpc.LogNames.
const (
	stdout = iota
	stderr
	syslog
)

const (
	// brief is how soon an attempt must succeed, having printed nothing, to leave no logs.
	brief = time.Second
	// mostHeld is how much of the syslog may wait in memory to see if it does.
	mostHeld = 4 << 10
)

// An Attempt is the logs of an attempt that runs.
type Attempt struct {
	keeper *Keeper
	id     rpc.AttemptID
	began  time.Time

	mu      sync.Mutex
	held    []byte // the syslog, until there are files
	files   *[len(rpc.LogNames)]file
	printed bool
	trouble error // the first failure to write, after which nothing is written
	ended   bool
	changed chan struct{} // closed at the next write; nil while nobody waits
}

// Begin starts an attempt's logs, which End must end.
func (k *Keeper) Begin(id rpc.AttemptID) *Attempt {
	a := &Attempt{keeper: k, id: id, began: time.Now()}
	a.Note("starts")
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running[id] = a
	return a
}

// Note says in the syslog what the attempt does.
func (a *Attempt) Note(event string) {
	a.write(syslog, fmt.Appendln(time.Now().AppendFormat(make([]byte, 0, 128), rpc.SystemLogTime), a.id, event))
}

func (a *Attempt) write(which int, text []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended {
		return
	}
	defer a.wake()
	if a.files == nil && which == syslog && len(a.held)+len(text) <= mostHeld {
		a.held = append(a.held, text...)
		return
	}
	a.printed = a.printed || which != syslog
	if a.settle(); a.trouble == nil {
		a.trouble = a.files[which].append(text, a.keeper.limit)
	}
}

func (a *Attempt) wake() {
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// settle gives the logs their place on the disk.
func (a *Attempt) settle() {
	if a.files != nil {
		return
	}
	dir := a.keeper.attemptDir(a.id)
	a.files = new([len(rpc.LogNames)]file)
	for i, name := range rpc.LogNames {
		a.files[i].path = filepath.Join(dir, name)
	}
	// A cluster whose state was erased may give out an id again.
	if a.trouble = errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); a.trouble == nil {
		a.trouble = a.files[syslog].append(a.held, a.keeper.limit)
	}
	a.held = nil
}

// End closes the logs. What is written to them later is dropped.
func (a *Attempt) End(state rpc.AttemptState) {
	k := a.keeper
	a.mu.Lock()
	if state != rpc.AttemptSucceeded || time.Since(a.began) > brief {
		a.settle()
	}
	if a.files != nil {
		for i := range a.files {
			a.trouble = errors.Join(a.trouble, a.files[i].close(k.limit))
		}
	}
	a.ended = true
	a.wake()
	a.mu.Unlock()

	if a.trouble != nil {
		k.Log.WithError(a.trouble).WithField("attempt", a.id).Warn("cannot keep all of the attempt's logs")
	}
	if k.Archive != nil && (a.printed || state == rpc.AttemptFailed) {
		k.Archive.add(a.id, state == rpc.AttemptFailed)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.running, a.id)
}

// Tail returns what it can of the last bytes of one of the logs.
func (a *Attempt) Tail(name string, size int64) []byte {
	page, _, _ := a.read([]rpc.LogPosition{{Name: name, Offset: -size}})
	if len(page.Logs) == 0 {
		return nil
	}
	return page.Logs[0].Data
}

// read also returns a channel that is closed when there is more.
func (a *Attempt) read(wanted []rpc.LogPosition) (_ rpc.LogPage, more <-chan struct{}, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	page, err := readPage(wanted, func(name string) (stretch, error) {
		switch which := slices.Index(rpc.LogNames[:], name); {
		case a.files != nil && which >= 0:
			return a.files[which].stretch, nil
		case which == syslog:
			return inMemory(a.held), nil
		}
		return stretch{}, nil
	})
	page.Running = !a.ended
	return page, a.changed, err
}
