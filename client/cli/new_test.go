package cli

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestNewLeavesADirectoryWithFilesAlone(t *testing.T) {
	dir := tinyJob(t)
	var said strings.Builder
	code := runApp([]string{"howdah", "new", dir, "--source", "../.."}, io.Discard, &said)
	if entries, _ := os.ReadDir(dir); code != 1 || len(entries) != 1 || !strings.Contains(said.String(), "not empty") {
		t.Errorf("exit status %d, files %v: %s", code, entries, &said)
	}
}
