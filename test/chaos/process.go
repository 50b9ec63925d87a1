//go:build linux

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"howdah/rpc"
	"howdah/test/rig"
)

// A process is one run of howdah.
type process struct {
	cmd   *exec.Cmd
	log   string // the path of its output
	ended chan struct{}
	// doomed means that it was sent a signal to end it.
	doomed atomic.Bool
}

// startHowdah adds the output to the file logs/LOG.log.
func startHowdah(namespace, confDir, log string, args ...string) *process {
	words := rig.Within(namespace, append([]string{inWorkDir("bin", "howdah")}, args...)...)
	p := &process{cmd: exec.Command(words[0], words[1:]...), log: inWorkDir("logs", log+".log"), ended: make(chan struct{})}
	output := get(os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
	defer output.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = workDir, output, output
	p.cmd.Env = append(os.Environ(), "HOWDAH_CONF_DIR="+confDir)
	// In our process group, one that is frozen could earn us all a SIGHUP.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // ProcessState tells the rest
		close(p.ended)
	}()
	return p
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// succeeded waits for the process to end.
func (p *process) succeeded() bool {
	select {
	case <-p.ended:
	case <-time.After(patience):
		fail("%s hangs; see %s", p.cmd, p.log)
	}
	return p.cmd.ProcessState.Success()
}

func (p *process) mustSucceed() {
	if !p.succeeded() {
		fail("%s: %v: %s", p.cmd, p.cmd.ProcessState, p.lastWords())
	}
}

func (p *process) end(signal syscall.Signal) {
	p.doomed.Store(true)
	_ = p.cmd.Process.Signal(signal) // it may have ended already
}

func (p *process) said() string { return string(get(os.ReadFile(p.log))) }

func (p *process) lastWords() string {
	said := strings.TrimSpace(p.said())
	return said[strings.LastIndex(said, "\n")+1:]
}

var runningJob = regexp.MustCompile(`Running job: (job_\d+_\d+)`)

// job returns the job that a client has submitted, if it has.
func (p *process) job() (rpc.JobID, bool) {
	match := runningJob.FindStringSubmatch(p.said())
	if match == nil {
		return rpc.JobID{}, false
	}
	return get(rpc.ParseJobID(match[1])), true
}

// freeze suspends processes. Any of them may have ended, now or by the thaw.
func freeze(pids ...int) (thaw func()) {
	signalAll(pids, syscall.SIGSTOP)
	return func() { signalAll(pids, syscall.SIGCONT) }
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal)
	}
}

// A child is a process that a TaskTracker started.
type child struct {
	pid     int
	tracker string
	attempt rpc.AttemptID // its latest
	busy    bool          // with that attempt
}

var childsWorkDir = regexp.MustCompile(`/(tasktracker-\d+)/.*/(attempt_[^/ ]+)`)

// children tells what each child does by where it works.
func children() (found []child) {
	for _, p := range rig.ProcessesIn(workDir) {
		if match := childsWorkDir.FindStringSubmatch(p.WorkDir); match != nil {
			found = append(found, child{p.PID, match[1], get(rpc.ParseAttemptID(match[2])), !strings.HasSuffix(p.WorkDir, " (deleted)")})
		}
	}
	return found
}
