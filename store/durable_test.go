package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestLargeFilesComeBackWhole(t *testing.T) {
	content := make([]byte, cachedSize+(directChunks+1)*directChunkSize+77)
	random := rand.NewChaCha8([32]byte{})
	_, _ = random.Read(content)
	for _, size := range []int{cachedSize, cachedSize + 1, cachedSize + directChunkSize, len(content)} {
		path := filepath.Join(t.TempDir(), "part")
		file, err := Local.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		for rest := content[:size]; len(rest) > 0 && err == nil; {
			var n int
			n, err = file.Write(rest[:min(len(rest), int(random.Uint64()%(3*directChunkSize)))])
			rest = rest[n:]
		}
		err = errors.Join(err, file.Close())
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, content[:size]) {
			t.Errorf("%d bytes came back as %d, or others; error %v", size, len(got), err)
		}
	}
}

func TestAWriteThatFailsInTheBackgroundIsReported(t *testing.T) {
	for _, size := range []int{1, directChunkSize, 2 * directChunks * directChunkSize} {
		path := filepath.Join(t.TempDir(), "part")
		readOnly, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		file := &durableFile{file: readOnly, written: cachedSize}
		_, _ = file.Write(make([]byte, size)) // a caller may overlook this
		if file.Close() == nil {
			t.Errorf("%d bytes were lost in silence", size)
		}
	}
}
