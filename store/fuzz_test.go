package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzAGlobFindsOnlyWhatExists(f *testing.F) {
	for _, pattern := range []string{"*", "{a,b{1,2}}/part-?", "[^a-c]*", `\[x\]`, "[", "{", "*/[!a]", "{,}{,}"} {
		f.Add(pattern)
	}
	dir := f.TempDir()
	for _, name := range []string{"a/part-0", "b1/part-1", "[x]/é"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		alternatives, _ := expandBraces(pattern)
		if slices.ContainsFunc(alternatives, func(text string) bool { return strings.Count(text, ".") > 1 }) {
			t.Skip("it may lead out of the test's directory")
		}
		paths, _ := Glob(Local, dir+"/"+pattern)
		for _, path := range paths {
			if _, err := os.Lstat(path); err != nil {
				t.Fatalf("%q found %v", pattern, err)
			}
		}
	})
}
