package tasklog

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"howdah/rpc"
)

const (
	// readSize is what a pipe holds, unless its writer has enlarged it.
	readSize    = 64 << 10
	largestPipe = 1 << 20
	// syslogDelay spares the tracker a waking for the line or two that every attempt logs.
	syslogDelay = 200 * time.Millisecond
)

// A Tap carries what one child writes to the logs of the attempt that it runs.
type Tap struct {
	pipes [len(rpc.LogNames)]pipe

	mu     sync.Mutex // held from a read until its bytes are written
	to     *Attempt
	buffer []byte
}

type pipe struct {
	near, far *os.File
	raw       syscall.RawConn // of near
}

// NewTap returns a Tap that at first leads to an attempt's logs. If the child is
// another user's, it needs to own the pipes to open /dev/stderr.
func NewTap(to *Attempt, owner *syscall.Credential) (*Tap, error) {
	t := &Tap{to: to, buffer: make([]byte, readSize)}
	for which := range t.pipes {
		if err := t.pipes[which].open(which != syslog, owner); err != nil {
			t.Close()
			return nil, err
		}
	}
	go t.pump(stdout)
	go t.pump(stderr)
	go t.collectSyslog()
	return t, nil
}

// open makes a pipe whose near end never blocks, and wakes a reader only if it is watched.
func (p *pipe) open(watched bool, owner *syscall.Credential) (err error) {
	var fds [2]int
	syscall.ForkLock.RLock() // no child may be forked before these are marked close-on-exec
	if err = syscall.Pipe(fds[:]); err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return os.NewSyscallError("pipe", err)
	}
	// Go's poller watches just those that are non-blocking when NewFile gets them.
	err = syscall.SetNonblock(fds[0], watched)
	p.near, p.far = os.NewFile(uintptr(fds[0]), "log"), os.NewFile(uintptr(fds[1]), "log")
	p.raw, _ = p.near.SyscallConn() // fails only for nil
	if owner != nil {
		err = errors.Join(err, p.far.Chown(int(owner.Uid), int(owner.Gid)))
	}
	return errors.Join(err, syscall.SetNonblock(fds[0], true))
}

// Ends returns what the child is to inherit.
func (t *Tap) Ends() (out, errs, system *os.File) {
	return t.pipes[stdout].far, t.pipes[stderr].far, t.pipes[syslog].far
}

// pump runs until the Tap is closed. It sees no end of file, as the Tap holds the far end too.
func (t *Tap) pump(which int) {
	// Only a read that finds nothing makes it safe to wait for the next edge.
	for t.pipes[which].raw.Read(func(fd uintptr) bool { return t.move(which, fd) > 0 }) == nil {
	}
}

// move returns how many bytes one read gave. It does not wait for any.
func (t *Tap) move(which int, fd uintptr) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, _ := unix.Read(int(fd), t.buffer) // fails if the pipe is empty
	if n > 0 {
		t.to.write(which, t.buffer[:n])
	}
	return n
}

func (t *Tap) collectSyslog() {
	for t.drain(syslog) == nil {
		time.Sleep(syslogDelay)
	}
}

// Drain returns once all that was written before the call is in the logs.
func (t *Tap) Drain() {
	for which := range t.pipes {
		_ = t.drain(which) // Close has drained it already
	}
}

// drain fails if the Tap is closed.
func (t *Tap) drain(which int) error {
	return t.pipes[which].raw.Control(func(fd uintptr) {
		for moved := 0; moved < largestPipe && t.move(which, fd) == readSize; {
			moved += readSize
		}
	})
}

// Divert leads what comes from now on to another attempt's logs.
func (t *Tap) Divert(to *Attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.to = to
}

// Close is for a child that is gone.
func (t *Tap) Close() {
	for which, p := range t.pipes {
		if p.raw != nil {
			_ = t.drain(which) // it is open
			p.near.Close()
			p.far.Close()
		}
	}
}
