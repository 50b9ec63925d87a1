// Package text reads and writes lines as Hadoop's text formats do.
package text

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"howdah/store/codec"
)

// ErrBadInput marks an input that would fail however often it was read.
var ErrBadInput = errors.New("bad input")

const (
	readSize      = 128 << 10
	byteOrderMark = "\xef\xbb\xbf"
)

// buffers spare a child that reads many small inputs from clearing one for each.
var buffers = sync.Pool{New: func() any { return new([2 * readSize]byte) }}

// Options say how records are read.
type Options struct {
	// MaxSize is the size of the longest record that is no error.
	MaxSize int
	// MaxSizeKey names the setting that a user must raise for a longer one.
	MaxSizeKey string
	// Borrow spares a copy, and makes a record valid only until the next is read.
	// Otherwise records can be kept, and still cost one allocation for many.
	Borrow bool
}

// A source is a window that moves over a split's bytes. Offsets in a compressed
// file count its plain bytes.
type source struct {
	Options
	stream     io.Reader
	closers    []io.Closer
	plain      *os.File // what stream reads, if that is a local file as it is stored
	path       string
	start, end int64 // the records that start in this range are the split's

	buffer  []byte
	pooled  *[2 * readSize]byte
	unread  []byte // the part of buffer that is yet to be taken
	frozen  string // a copy of the start of unread
	drained bool   // stream has no more
	taken   int64  // the offset of unread
	current int64  // the offset of the record last returned
	marked  bool   // the file starts with a byte order mark
	digits  [20]byte

	stored *meter
	err    error
}

// A meter counts how much of a split has been fetched from storage.
type meter struct {
	io.Reader
	read atomic.Int64
	size int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.read.Add(int64(n))
	return n, err
}

func newSource(stream io.Reader, name string, options Options) source {
	stored := &meter{Reader: stream, size: math.MaxInt64}
	pooled := buffers.Get().(*[2 * readSize]byte)
	return source{Options: options, stream: stored, stored: stored, path: name, end: math.MaxInt64, pooled: pooled, buffer: pooled[:]}
}

// claimFirstRecord gives the record behind a byte order mark to the file's first
// split, however short that is. The others take the mark for part of the record.
func (s *source) claimFirstRecord() {
	if s.marked {
		s.end = max(s.end, s.taken+1)
	}
}

// read adds to unread, and ends the life of what was borrowed.
func (s *source) read() {
	size := len(s.unread)
	if len(s.buffer)-size < readSize {
		s.buffer = make([]byte, max(min(2*size, s.MaxSize), size)+2*readSize)
	}
	if size > 0 && &s.unread[0] != &s.buffer[0] {
		copy(s.buffer, s.unread)
	}
	// Not io.ReadFull, whose error for a short read is also a codec's for a cut stream.
	for full := size + readSize; size < full && !s.drained && s.err == nil; {
		n, err := s.stream.Read(s.buffer[size:full])
		size += n
		switch {
		case errors.Is(err, codec.ErrCorrupt):
			s.err = fmt.Errorf("%w: %s: %w", ErrBadInput, s.path, err)
		case errors.Is(err, io.EOF):
			s.drained = true
		default:
			s.err = err
		}
	}
	s.unread = s.buffer[:size]
}

func (s *source) discard(n int) {
	s.unread, s.frozen = s.unread[n:], s.frozen[min(n, len(s.frozen)):]
	s.taken += int64(n)
}

// take returns the next n bytes of unread.
func (s *source) take(n int) (taken string) {
	if s.Borrow {
		taken = borrow(s.unread[:n])
	} else {
		if len(s.frozen) < n {
			s.frozen = string(s.unread)
		}
		taken = s.frozen[:n]
	}
	s.discard(n)
	return taken
}

func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (s *source) tooLong(offset int64) error {
	return fmt.Errorf("%w: %s has a record of more than %d bytes at byte %d; if it is text, raise %s",
		ErrBadInput, s.path, s.MaxSize, offset, s.MaxSizeKey)
}

// Err returns what kept Next from giving the split's records, if anything did.
func (s *source) Err() error { return s.err }

// Offset returns where the record last returned starts. A byte order mark counts
// as part of the first.
func (s *source) Offset() int64 {
	if s.marked && s.current == int64(len(byteOrderMark)) {
		return 0
	}
	return s.current
}

// Key returns Offset in digits, which are valid until the next call.
func (s *source) Key() string { return borrow(strconv.AppendInt(s.digits[:0], s.Offset(), 10)) }

// Position says where the record last returned starts.
func (s *source) Position() string {
	if s.path == "" {
		return "generated input"
	}
	return fmt.Sprintf("%s, byte %d", s.path, s.current)
}

// Progress returns the share of the split that has been read.
// It may be called from another goroutine.
func (s *source) Progress() float64 {
	// The last read fetched what is still being worked on.
	return min(float64(max(s.stored.read.Load()-readSize, 0))/float64(max(s.stored.size, 1)), 1)
}

// Close releases the file, and ends the life of what was borrowed.
func (s *source) Close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer.Close())
	}
	if s.pooled != nil {
		buffers.Put(s.pooled)
	}
	s.closers, s.pooled = nil, nil
	return err
}
