package tasklog

import (
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"howdah/rpc"
)

const (
	// readSize is what a pipe holds, unless its writer has enlarged it.
	readSize    = 64 << 10
	largestPipe = 1 << 20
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
func NewTap(to *Attempt, owner *syscall.Credential) (_ *Tap, err error) {
	t := &Tap{to: to, buffer: make([]byte, readSize)}
	for which := range t.pipes {
		p := &t.pipes[which]
		if p.near, p.far, err = os.Pipe(); err == nil {
			p.raw, err = p.near.SyscallConn()
		}
		if err == nil && owner != nil {
			err = p.far.Chown(int(owner.Uid), int(owner.Gid))
		}
		if err != nil {
			t.Close()
			return nil, err
		}
	}
	for which := range t.pipes {
		go t.pump(which)
	}
	return t, nil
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

// Drain returns once all that was written before the call is in the logs.
func (t *Tap) Drain() {
	for which := range t.pipes {
		_ = t.pipes[which].raw.Control(func(fd uintptr) { // Close has drained it already
			for moved := 0; moved < largestPipe && t.move(which, fd) == readSize; moved += readSize {
			}
		})
	}
}

// Divert leads what comes from now on to another attempt's logs.
func (t *Tap) Divert(to *Attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.to = to
}

// Close is for a child that is gone.
func (t *Tap) Close() {
	if t.pipes[syslog].raw != nil {
		t.Drain()
	}
	for _, p := range t.pipes {
		p.near.Close()
		p.far.Close()
	}
}
