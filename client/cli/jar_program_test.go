package cli

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"howdah/rpc"
)

// tinyJob passes for a job, and compiles quickly for any platform. It greets as
// one on another protocol does.
func tinyJob(t *testing.T) string {
	dir := t.TempDir()
	source := fmt.Sprintf("package main\nimport \"syscall\"\nfunc main() { syscall.Write(3, []byte(%q)); syscall.Read(3, make([]byte, 8)) }\n",
		append([]byte("howdah"), rpc.ProtocolVersion+1, 1))
	for name, content := range map[string]string{"go.mod": "module howdah\n\ngo 1.26.0\n", "job/main.go": source} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "job")
}

func TestSourceIsBuiltForEachPlatformAndAReadyProgramIsRefusedForAnother(t *testing.T) {
	t.Setenv("GOOS", "plan9") // as a user who cross-compiles may have left it
	t.Setenv("CGO_ENABLED", "0")
	foreign, goarch := rpc.Platform("linux/arm64"), "arm64"
	if foreign == rpc.OwnPlatform {
		foreign, goarch = "linux/amd64", "amd64"
	}
	mixed := []rpc.Platform{rpc.OwnPlatform, foreign}
	source, err := findProgram(t.Context(), tinyJob(t), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer source.discard()
	program, err := source.forTrackers(t.Context(), mixed)
	if err != nil {
		t.Fatal(err)
	}
	info, err := buildinfo.ReadFile(program.Builds[foreign])
	if err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "GOARCH", Value: goarch}) || program.Builds[rpc.OwnPlatform] != program.Path {
		t.Errorf("got %+v, built with %v (%v)", program, info, err)
	}

	_, notForHere := findProgram(t.Context(), program.Builds[foreign], io.Discard)
	ready, err := findProgram(t.Context(), program.Path, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	_, notForThere := ready.forTrackers(t.Context(), mixed)
	for _, err := range []error{notForHere, notForThere} {
		if err == nil || !strings.Contains(err.Error(), string(foreign)) || !strings.Contains(err.Error(), nameTheSource) {
			t.Errorf("got %v", err)
		}
	}
}

func TestProgramOnAnotherProtocolIsRefusedWithTheWayOut(t *testing.T) {
	program, err := findProgram(t.Context(), tinyJob(t), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer program.discard()
	d := driverHost{program: program, cluster: func() (*jobCluster, error) { return nil, errors.New("none is needed") }}
	if err := d.run(t.Context()); err == nil || !strings.Contains(err.Error(), "protocol") || !strings.Contains(err.Error(), "`replace` line") {
		t.Errorf("got %v", err)
	}
}
