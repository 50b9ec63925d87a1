package cache

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func FuzzAnArchiveWritesOnlyInsideItsDirectory(f *testing.F) {
	// Two members, since it takes a link and then a name to write through it.
	f.Add(false, "up", uint8(1), "..", "up/file", uint(0), []byte{})
	f.Add(true, "../beside", uint8(0), "text", "/a/./b", uint(0), []byte{})
	f.Add(true, "dir", uint8(2), "", "dir/file", uint(20), []byte{0xff})
	f.Add(false, "hard", uint8(3), "../archive", "hard", uint(0), []byte{})
	f.Fuzz(func(t *testing.T, zipped bool, first string, kind uint8, text, second string, at uint, damage []byte) {
		names := []byte(first + " " + text + " " + second)
		if first == "" || second == "" || len(names) > 100 || bytes.ContainsRune(names, 0) || first[len(first)-1] == '/' || second[len(second)-1] == '/' {
			t.Skip("Go would not pack it")
		}
		if bytes.Count(append(names, damage...), []byte(".")) > 6 || filepath.IsAbs(text) {
			t.Skip("a fault could lead out of the test's directory")
		}
		members := []packed{{first, []fs.FileMode{0o644, fs.ModeSymlink, fs.ModeDir, 0}[kind%4], text}, {second, 0o644, "content"}}
		var archive bytes.Buffer
		format, write := ".tar", writeTar
		if zipped {
			format, write = ".zip", writeZip
		}
		write(t, &archive, members)
		copy(archive.Bytes()[at%uint(archive.Len()):], damage)

		top := t.TempDir()
		defer func() { must(t, RemoveAll(top)) }()
		path, dir := filepath.Join(top, "a/b/c/archive"), filepath.Join(top, "a/b/c/entry")
		must(t, os.MkdirAll(filepath.Dir(dir), 0o700))
		must(t, os.WriteFile(path, archive.Bytes(), 0o600))
		_ = unpack(t.Context(), path, format, dir)
		must(t, filepath.WalkDir(top, func(found string, _ fs.DirEntry, err error) error {
			if found == dir {
				return fs.SkipDir
			}
			if found != path && !bytes.HasPrefix([]byte(dir), []byte(found+"/")) {
				t.Errorf("it wrote %s", found)
			}
			return err
		}))
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, archive.Bytes()) {
			t.Errorf("it changed a file outside: %v", err)
		}
	})
}
