package streaming

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/child"
)

const (
	debugPatience   = 30 * time.Second
	debugOutputSize = 2 << 10
)

// debugged adds to a task's failure what the job's debug script has to say of it.
func debugged(task *child.Task, script conf.Key[string], failure error) error {
	words := Words(script.Get(task.Conf))
	if failure == nil || len(words) == 0 {
		return failure
	}
	said, err := runDebugScript(task, words)
	if err != nil {
		said += fmt.Sprintf("\n(it failed: %v)", err)
	}
	return fmt.Errorf("%w\nthe debug script said:\n%s", failure, strings.TrimSpace(said))
}

// runDebugScript gives it Hadoop's arguments: copies of the attempt's stdout, stderr
// and syslog, and its settings.
func runDebugScript(task *child.Task, words []string) (said string, err error) {
	settings := filepath.Join(task.ScratchDir, "job.xml")
	text, err := conf.SiteXML(settingsOf(task))
	if err == nil {
		err = os.WriteFile(settings, text, 0o600)
	}
	if err != nil {
		return "", err
	}
	for _, name := range rpc.LogNames {
		path := filepath.Join(task.ScratchDir, name)
		log, err := task.Log(name)
		if err = errors.Join(err, os.WriteFile(path, log, 0o600)); err != nil {
			return "", err
		}
		words = append(words, path)
	}
	found, err := prepare(append(words, settings), environment(task), task.WorkDir)
	if err != nil {
		return "", err
	}
	output := &headWriter{room: debugOutputSize}
	cmd, err := found.start(func(cmd *exec.Cmd) { cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, leftoverPatience })
	if err != nil {
		return "", err
	}
	// The failure must be reported before the attempt times out and hides it.
	patience := debugPatience
	if timeout := task.Limits.Timeout; timeout > 0 {
		patience = min(patience, timeout/2)
	}
	task.Beat()
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop() // it may be gone already
	err = cmd.Wait()
	return string(output.kept), err
}

// A headWriter keeps the start of what it is given.
type headWriter struct {
	kept []byte
	room int
}

func (w *headWriter) Write(p []byte) (int, error) {
	w.kept = append(w.kept, p[:min(len(p), w.room-len(w.kept))]...)
	return len(p), nil
}
