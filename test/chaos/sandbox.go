//go:build linux

package main

import (
	"os"
	"os/exec"
	"syscall"

	"howdah/test/rig"
)

const workDirVariable = "HOWDAH_CHAOS_DIR"

// enterSandbox builds the programs, and starts this one again in new mount,
// network and process namespaces. It returns only there.
func enterSandbox() {
	if dir := os.Getenv(workDirVariable); dir != "" {
		must(rig.FurnishSandbox(workDirVariable))
		workDir = dir
		must(os.MkdirAll(inWorkDir("logs"), 0o755))
		return
	}
	inside := get(rig.Sandboxed())
	workDir = get(os.MkdirTemp("", "howdah-chaos-"))
	must(os.Setenv("CGO_ENABLED", "0"))
	must(rig.Execute("", "go", "build", "-ldflags=-s", "-o", inWorkDir("bin")+"/", ".", "./test/chaos/jobs"))
	must(os.Setenv(workDirVariable, workDir))
	must(syscall.Exec(get(exec.LookPath(inside[0])), inside, os.Environ()))
}
