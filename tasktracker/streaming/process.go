package streaming

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"howdah/store/text"
)

// A process is a running command. It stays in the child's process group, so that
// whatever ends the attempt ends it too.
type process struct {
	cmd            *exec.Cmd
	stdin          *inlet
	stdout, stderr *outlet
	// inputEnd is the command's own end of stdin, which shows how much it has yet to read.
	inputEnd *os.File
	exited   atomic.Bool
	beat     func()
}

func startProcess(l launch, beat func()) (*process, error) {
	takeTurns()
	p := &process{beat: beat}
	in, inputEnd, inErr := newPipe(toCommand, dataPipeSize, beat)
	out, outputEnd, outErr := newPipe(fromCommand, dataPipeSize, beat)
	said, errorEnd, saidErr := newPipe(fromCommand, 0, beat)
	defer outputEnd.Close()
	defer errorEnd.Close()

	err := cmp.Or(inErr, outErr, saidErr)
	if err == nil {
		p.cmd, err = l.start(func(cmd *exec.Cmd) { cmd.Stdin, cmd.Stdout, cmd.Stderr = inputEnd, outputEnd, errorEnd })
	}
	if err != nil {
		for _, end := range []io.Closer{in, out, said, inputEnd} {
			end.Close()
		}
		return nil, err
	}
	p.stdin, p.inputEnd = &inlet{pipe: in}, inputEnd
	p.stdout, p.stderr = &outlet{pipe: out, exited: &p.exited}, &outlet{pipe: said, exited: &p.exited}
	return p, nil
}

// converse runs its three functions side by side, one for each standard file, and
// returns once they and the command have ended. The command need not read all its
// input: only its exit status says whether it failed.
func (p *process) converse(feed func(*text.Writer), listen func(io.Reader) error, collect func() error) (*os.ProcessState, error) {
	var feeding, running sync.WaitGroup
	var feedErr, listenErr error
	feeding.Go(func() {
		defer p.stdin.Close()
		lines := text.NewWriter(p.stdin)
		feed(lines)
		if err := lines.Flush(); !errors.Is(err, syscall.EPIPE) {
			feedErr = err
		}
	})
	running.Go(func() { listenErr = p.drain(p.stderr, func() error { return listen(p.stderr) }) })
	running.Go(p.await)
	collectErr := p.drain(p.stdout, collect)
	running.Wait()

	p.stdin.abandoned.Store(true)
	p.inputEnd.Close()
	feeding.Wait()
	return p.cmd.ProcessState, cmp.Or(listenErr, collectErr, feedErr)
}

// drain kills the command if read fails, since nobody then wants its output.
func (p *process) drain(from *outlet, read func() error) error {
	defer from.Close()
	err := read()
	if err != nil {
		_ = p.cmd.Process.Kill() // it may be gone already
	}
	return err
}

// await returns when the command has exited. Until then, it is progress if the
// command takes input that has been waiting for it.
func (p *process) await() {
	done := make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // ProcessState tells the rest
		p.exited.Store(true)
		close(done)
	}()
	ticker := time.NewTicker(pollTimeout)
	defer ticker.Stop()
	for waiting := 0; ; {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		if now := queuedBytes(p.inputEnd); now != waiting {
			waiting = now
			p.beat()
		}
	}
}
