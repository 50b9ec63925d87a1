package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
