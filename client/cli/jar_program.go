package cli

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"howdah/rpc"
)

const (
	examplesProgram = "examples"
	howdahModule    = "howdah"
)

// A jobProgram is what the user named, with an executable for this machine.
type jobProgram struct {
	rpc.Program
	name string
	// source and buildDir are set if name is source code.
	source, buildDir string
	log              io.Writer // takes the compiler's complaints
}

// findProgram builds name if it is source code. The caller discards the result.
func findProgram(ctx context.Context, name string, log io.Writer) (*jobProgram, error) {
	p := &jobProgram{name: name, log: log}
	if name == examplesProgram {
		self, err := os.Executable()
		p.Program = rpc.Program{Path: self, Builtin: name}
		return p, err
	}
	if strings.HasSuffix(name, ".jar") {
		return nil, fmt.Errorf("%s is not a howdah job: howdah runs Go programs and Hadoop Streaming, and no Java; try `howdah jar examples`", name)
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the program %s does not exist; name a job's executable or source directory, or `examples`", name)
	} else if err != nil {
		return nil, err
	}

	if p.Path, err = filepath.Abs(name); err != nil {
		return nil, err
	}
	if info.IsDir() {
		if goFiles, _ := fs.Glob(os.DirFS(name), "*.go"); len(goFiles) == 0 {
			return nil, fmt.Errorf("%s is not a howdah job: the directory has no Go source; `howdah new DIR` starts a job", name)
		}
		p.source = p.Path + "/."
	} else if strings.HasSuffix(name, ".go") {
		p.source = p.Path
	}
	if p.source != "" {
		if p.buildDir, err = os.MkdirTemp("", "howdah-build-"); err != nil {
			return nil, err
		}
		p.Path, err = p.build(ctx, rpc.OwnPlatform)
	}
	if err == nil {
		err = p.check()
	}
	if err != nil {
		p.discard()
		return nil, err
	}
	return p, nil
}

func (p *jobProgram) discard() {
	_ = os.RemoveAll(p.buildDir) // the system clears what is left
}

// forTrackers returns the program with a build for each of the platforms.
func (p *jobProgram) forTrackers(ctx context.Context, platforms []rpc.Platform) (program rpc.Program, err error) {
	program = p.Program
	program.Builds = map[rpc.Platform]string{}
	for _, platform := range platforms {
		switch {
		case platform == rpc.OwnPlatform:
			program.Builds[platform] = p.Path
		case p.source == "":
			return program, fmt.Errorf("%s is built for %s, and some TaskTrackers are %s; %s", p.name, rpc.OwnPlatform, platform, nameTheSource)
		default:
			fmt.Fprintf(p.log, "Building %s for the TaskTrackers on %s\n", p.name, platform)
			if program.Builds[platform], err = p.build(ctx, platform); err != nil {
				return program, err
			}
		}
	}
	return program, nil
}

const nameTheSource = "give `howdah jar` the directory of its source, which it builds for this machine and for the TaskTrackers"

// build compiles the source within its own module.
func (p *jobProgram) build(ctx context.Context, platform rpc.Platform) (executable string, err error) {
	goos, goarch, _ := strings.Cut(string(platform), "/")
	executable = filepath.Join(p.buildDir, filepath.Base("job-"+goos+"-"+goarch))
	dir, target := filepath.Split(p.source)
	compiler := exec.CommandContext(ctx, "go", "build", "-o", executable, "./"+target)
	// Without cgo the program needs no library on the trackers. The user's own
	// setting comes later, and so wins.
	compiler.Env = slices.Concat([]string{"CGO_ENABLED=0", "GOTMPDIR=" + p.buildDir}, os.Environ(), []string{"GOOS=" + goos, "GOARCH=" + goarch})
	compiler.Dir, compiler.Stderr = dir, p.log
	compiler.WaitDelay = outputPatience
	switch err := compiler.Run(); {
	case ctx.Err() != nil:
		return "", errInterrupted
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("cannot build %s, as there is no `go` on PATH; install Go, or name a program that is built already", p.name)
	case err != nil:
		return "", fmt.Errorf("cannot build %s for %s: %w; a job is a Go module, such as `howdah new DIR` writes", p.name, platform, err)
	}
	return executable, nil
}

// check looks into the program, since running a stranger could do anything.
func (p *jobProgram) check() error {
	info, err := buildinfo.ReadFile(p.Path)
	isHowdah := func(m *debug.Module) bool { return m.Path == howdahModule }
	if err != nil || info.Path == howdahModule || !slices.ContainsFunc(append(info.Deps, &info.Main), isHowdah) {
		return fmt.Errorf("%s is not a howdah job: a job is a Go program whose main calls Main of howdah/client/mapred", p.name)
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	if platform := rpc.Platform(settings["GOOS"] + "/" + settings["GOARCH"]); platform != rpc.OwnPlatform {
		return fmt.Errorf("%s is built for %s, and its driver must run here, on %s; %s", p.name, platform, rpc.OwnPlatform, nameTheSource)
	}
	if _, err := exec.LookPath(p.Path); err != nil {
		return fmt.Errorf("%s is not executable; use chmod +x on it", p.name)
	}
	return nil
}
