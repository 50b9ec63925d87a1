//go:build installed

package cli

import (
	"debug/buildinfo"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"howdah/rpc"
)

// This compiles Go's runtime for another platform, which is too slow for `make test`.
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
