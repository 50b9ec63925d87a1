package rpc

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// A Duty is what a job's program was started to do.
type Duty string

// The duties.
const (
	DriverDuty Duty = "driver" // plan jobs, for `howdah jar`
	TaskDuty   Duty = "task"   // run attempts, for a TaskTracker
)

const (
	dutyVariable = "HOWDAH_DUTY"
	inheritedFD  = 3 // the first of exec.Cmd.ExtraFiles
	// SystemLogFD is the next, which a child with TaskDuty has for its attempts' syslog.
	SystemLogFD = inheritedFD + 1
)

// lifeline is never answered, so it fails exactly when the parent is gone.
var lifeline = declare[Empty, Empty]("Lifeline", RoleChild, Reads, noTimeout)

// A Program says how to start a job's program.
type Program struct {
	Path    string // of the executable
	Builtin string // if set, Path is howdah itself, and this names a program in it
	// Builds has the executable for each of the trackers' platforms, unless it is Builtin.
	Builds map[Platform]string
}

// BuiltinCommand is the hidden command of howdah that runs a built-in program.
const BuiltinCommand = "program"

// Command returns a command for StartChild.
func (p Program) Command() *exec.Cmd {
	if p.Builtin != "" {
		return exec.Command(p.Path, BuiltinCommand, p.Builtin)
	}
	return exec.Command(p.Path)
}

// StartChild starts cmd with a socket that reaches s, so there is no port to
// guard. It returns a function that serves the socket until the child closes it
// or ctx ends, and fails if the child did not greet as a howdah program does.
func (s *Server) StartChild(cmd *exec.Cmd, duty Duty) (serve func(context.Context) error, err error) {
	near, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer near.Close()
	defer far.Close()
	conn, err := net.FileConn(near)
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append([]*os.File{far}, cmd.ExtraFiles...)
	cmd.Env = append(cmd.Environ(), dutyVariable+"="+string(duty))
	if err := cmd.Start(); err != nil {
		conn.Close()
		return nil, err
	}
	Handle(s, lifeline, func(ctx context.Context, _ Peer, _ Empty) (Empty, error) {
		<-ctx.Done()
		return Empty{}, ctx.Err()
	})
	return func(ctx context.Context) error {
		return s.ServeConn(ctx, conn, Peer{Name: string(duty), Role: RoleChild})
	}, nil
}

func socketPair() (near, far *os.File, err error) {
	// No other child may be forked before these are marked close-on-exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

// A Parent is the process that started this one with StartChild.
type Parent struct {
	*Client
	Duty Duty
}

// ErrNoParent means that howdah did not start this process.
var ErrNoParent = errors.New("not started by howdah")

// DialParent takes over the inherited socket.
func DialParent() (*Parent, error) {
	duty := Duty(os.Getenv(dutyVariable))
	if duty == "" {
		return nil, ErrNoParent
	}
	// Neither the variable nor the socket must reach this process's own children.
	if err := os.Unsetenv(dutyVariable); err != nil {
		return nil, err
	}
	inherited := os.NewFile(inheritedFD, "socket")
	defer inherited.Close()
	conn, err := net.FileConn(inherited)
	if err != nil {
		return nil, err
	}
	var used atomic.Bool
	return &Parent{Duty: duty, Client: NewClient("howdah", func(context.Context) (net.Conn, error) {
		if used.Swap(true) {
			return nil, net.ErrClosed
		}
		return conn, nil
	})}, nil
}

// AwaitEnd returns when the parent has died or hung up.
func (p *Parent) AwaitEnd() {
	_, _ = lifeline.Call(context.Background(), p, Empty{})
}
