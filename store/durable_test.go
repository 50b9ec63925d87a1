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

// openAsIfLarge returns a file whose next byte would go past the cache.
func openAsIfLarge(t *testing.T, content string) *durableFile {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "part"))
	if err == nil {
		_, err = file.WriteString(content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &durableFile{file: file, written: cachedSize}
}

func TestADirectWriteThatIsRefusedGoesThroughTheCache(t *testing.T) {
	file, content := openAsIfLarge(t, "x"), bytes.Repeat([]byte("x"), 1+2*directChunkSize) // no disk takes that offset
	_, err := file.Write(content[1:])
	err = errors.Join(err, file.Close())
	if got, _ := os.ReadFile(file.file.Name()); err != nil || !bytes.Equal(got, content) {
		t.Errorf("%d bytes came back as %d; error %v", len(content), len(got), err)
	}
}

func TestManyLargeFilesTakeNoMoreMemoryThanAFew(t *testing.T) {
	for range 2 { // the second time, in the memory that the first gave back
		var files []*durableFile
		for i := range cap(directPlaces) + 1 {
			file := openAsIfLarge(t, "")
			if _, err := file.Write([]byte("x")); err != nil || (file.direct != nil) != (i < cap(directPlaces)) {
				t.Errorf("file %d has buffers of its own: %t; error %v", i, file.direct != nil, err)
			}
			files = append(files, file)
		}
		for _, file := range files {
			err := file.Close()
			if got, _ := os.ReadFile(file.file.Name()); err != nil || string(got) != "x" {
				t.Errorf("got %q, error %v", got, err)
			}
		}
	}
}
