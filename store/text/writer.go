package text

import (
	"io"
	"os"
	"unsafe"
)

const writeSize = 256 << 10

// A Writer writes lines that its caller builds in place:
//
//	w.End(append(w.Begin(), "a line"...))
//
// After a failure it discards what it is given, and Err says why.
type Writer struct {
	sink   io.Writer
	buffer []byte
	copies []byte // of a line that is repeated
	lines  int64
	bytes  int64
	err    error
}

// NewWriter returns a Writer to sink.
func NewWriter(sink io.Writer) *Writer {
	return &Writer{sink: sink}
}

// Begin returns a buffer, to which the caller appends one line.
func (w *Writer) Begin() []byte { return w.buffer }

// End takes the buffer back.
func (w *Writer) End(buffer []byte) {
	w.buffer = append(buffer, '\n') //nolint:gocritic // buffer is w.buffer, extended
	w.lines++
	if len(w.buffer) >= writeSize {
		// Whole pages spare the kernel from touching a page twice.
		w.write(len(w.buffer) / writeSize * writeSize)
	}
}

// EndRepeated is End for a line that is to be written count times.
func (w *Writer) EndRepeated(buffer []byte, count int64) {
	if count == 1 {
		w.End(buffer)
		return
	}
	w.copies = append(append(w.copies[:0], buffer[len(w.buffer):]...), '\n')
	size := int64(len(w.copies))
	for int64(len(w.copies)) < min(count*size, writeSize/32) {
		w.copies = append(w.copies, w.copies...)
	}
	for count > 0 && w.err == nil {
		n := min(count, int64(len(w.copies))/size)
		w.End(append(w.buffer, w.copies[:n*size-1]...))
		w.lines, count = w.lines+n-1, count-n
	}
}

func (w *Writer) write(size int) {
	if w.err == nil && size > 0 {
		_, w.err = w.sink.Write(w.buffer[:size])
		w.bytes += int64(size)
	}
	w.buffer = w.buffer[:copy(w.buffer, w.buffer[size:])]
}

// WriteBlock writes so many lines that have their endings, without copying them.
func (w *Writer) WriteBlock(block string, lines int64) {
	if w.lines += lines; block != "" && w.Flush() == nil {
		_, w.err = w.sink.Write(unsafe.Slice(unsafe.StringData(block), len(block)))
		w.bytes += int64(len(block))
	}
}

// A Splicer is a sink that can take bytes straight from a file. It returns how many it took.
type Splicer interface {
	Splice(file *os.File, offset int64, size int) int
}

// PassBlock is WriteBlock for what NextBlock has just returned.
func (w *Writer) PassBlock(from *Reader, block string, lines int64) {
	if sink, ok := w.sink.(Splicer); ok && from.plain != nil && w.Flush() == nil {
		n := sink.Splice(from.plain, from.current, len(block))
		block, w.bytes = block[n:], w.bytes+int64(n)
	}
	w.WriteBlock(block, lines)
}

// Flush writes what is buffered, and returns Err.
func (w *Writer) Flush() error {
	w.write(len(w.buffer))
	return w.err
}

// Err returns the first failure to write.
func (w *Writer) Err() error { return w.err }

// Written counts what has been flushed.
func (w *Writer) Written() (lines, bytes int64) { return w.lines, w.bytes }
