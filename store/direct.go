package store

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Whole chunks keep a direct write aligned on any disk.
const directChunkSize, directChunks = 2 << 20, 8

// directPlaces bounds a process's directWriters, whose memory counts against a task's limit.
var directPlaces = make(chan struct{}, 2)

// A directWriter appends to a file from a goroutine of its own, and past the page
// cache where the file system can do that.
type directWriter struct {
	file        *os.File
	memory      []byte
	filling     []byte
	full, empty chan []byte // empty is closed once the goroutine has ended
	err         error       // may be read after that
}

// newDirectWriter returns nil if there is no memory to spare for another.
func newDirectWriter(file *os.File) *directWriter {
	select {
	case directPlaces <- struct{}{}:
	default:
		return nil
	}
	memory, err := unix.Mmap(-1, 0, directChunks*directChunkSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		<-directPlaces
		return nil
	}
	PreferHugePages(memory)
	w := &directWriter{file: file, memory: memory, full: make(chan []byte, directChunks), empty: make(chan []byte, directChunks)}
	for chunk := range slices.Chunk(memory, directChunkSize) {
		w.empty <- chunk[:0]
	}
	w.filling = <-w.empty
	go w.run()
	return w
}

func (w *directWriter) run() {
	defer close(w.empty)
	bypassCache(w.file, true)
	for chunk := range w.full {
		if len(chunk) < directChunkSize {
			bypassCache(w.file, false)
		}
		n, err := w.file.Write(chunk)
		if errors.Is(err, unix.EINVAL) { // an overlay takes the flag, and only now asks the layer below
			bypassCache(w.file, false)
			_, err = w.file.Write(chunk[n:])
		}
		if w.err = err; err != nil {
			return
		}
		w.empty <- chunk[:0]
	}
}

// write may return the failure of an earlier write, and must not be called after that.
func (w *directWriter) write(p []byte) error {
	for len(p) > 0 {
		n := min(len(p), directChunkSize-len(w.filling))
		if w.filling, p = append(w.filling, p[:n]...), p[n:]; len(w.filling) < directChunkSize {
			break
		}
		w.full <- w.filling
		if w.filling = <-w.empty; w.filling == nil {
			return w.err
		}
	}
	return nil
}

// finish waits until all is written, and releases the memory.
func (w *directWriter) finish() error {
	w.full <- w.filling
	close(w.full)
	for range w.empty {
	}
	<-directPlaces
	return cmp.Or(w.err, unix.Munmap(w.memory))
}
