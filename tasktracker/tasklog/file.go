package tasklog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"howdah/store"
)

// droppedSuffix names the file beside a log that says how many of its first bytes are gone.
const droppedSuffix = ".dropped"

// A stretch is what is kept of a log: its bytes from start to end.
type stretch struct {
	start, end int64
	// open reads from skip bytes after start. It may go on past end.
	open func(skip int64) (io.ReadCloser, error)
}

func inMemory(text []byte) stretch {
	return stretch{end: int64(len(text)), open: func(skip int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(text[skip:])), nil
	}}
}

// inFile returns an open function for bytes that begin at an offset in a file.
func inFile(files store.FileSystem, path string, offset int64) func(int64) (io.ReadCloser, error) {
	return func(skip int64) (io.ReadCloser, error) { return files.Open(path, offset+skip) }
}

// onDisk returns the log of an attempt that has ended. One with no file is empty.
func onDisk(path string) (stretch, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stretch{}, nil
	} else if err != nil {
		return stretch{}, err
	}
	dropped, _ := os.ReadFile(path + droppedSuffix) // most logs are whole
	start, _ := strconv.ParseInt(string(bytes.TrimSpace(dropped)), 10, 64)
	return stretch{start, start + info.Size(), inFile(store.Local, path, 0)}, nil
}

// A file is a log that is being written. It is made by the first write.
type file struct {
	stretch
	path   string
	handle *os.File
}

// append lets the file reach twice the limit, so that each byte is moved once at most.
func (f *file) append(text []byte, limit int64) (err error) {
	if f.handle == nil {
		if f.handle, err = os.OpenFile(f.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
		f.open = inFile(store.Local, f.path, 0)
	}
	n, err := f.handle.WriteAt(text, f.end-f.start)
	if f.end += int64(n); err == nil && f.end-f.start > 2*limit {
		return f.cut(limit)
	}
	return err
}

// cut keeps the last bytes, up to the limit if there is one.
func (f *file) cut(limit int64) error {
	excess := f.end - f.start - limit
	if limit == 0 || excess <= 0 {
		return nil
	}
	if _, err := io.Copy(io.NewOffsetWriter(f.handle, 0), io.NewSectionReader(f.handle, excess, limit)); err != nil {
		return err
	}
	f.start += excess
	return errors.Join(f.handle.Truncate(limit), os.WriteFile(f.path+droppedSuffix, fmt.Appendln(nil, f.start), 0o600))
}

func (f *file) close(limit int64) error {
	if f.handle == nil {
		return nil
	}
	return errors.Join(f.cut(limit), f.handle.Close())
}
