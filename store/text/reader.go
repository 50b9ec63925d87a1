// Package text reads and writes lines as Hadoop's text formats do.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// ErrBadInput marks an input that would fail however often it was read.
var ErrBadInput = errors.New("bad input")

const (
	readSize      = 128 << 10
	byteOrderMark = "\xef\xbb\xbf"
)

// A Reader yields the lines that start within a split, so that each line of a
// file belongs to exactly one. A line ends at LF, CR or CRLF.
//
// Lines are cut from chunks that are never written again. They can be kept, and
// yet cost one allocation a chunk and not one a line.
type Reader struct {
	source     io.ReadCloser
	path       string
	start, end int64
	maxLine    int
	verify     func() error // checks that the file is still the one planned for

	unread  []byte // read from source, and not yet in a chunk
	drained bool   // source has no more
	chunk   string // whole lines that are yet to be returned
	next    int64  // the offset of the chunk's first byte
	current int64  // the offset of the line last returned
	// These are what find last said, and hold until next has passed them.
	nextCR, nextLF int64

	reached atomic.Int64
	err     error
}

// Open starts to read a split. A line of more than maxLine bytes is an error.
func Open(files store.FileSystem, split rpc.Split, maxLine int) (*Reader, error) {
	if split.Path == "" {
		source := io.NopCloser(strings.NewReader(split.Text))
		return &Reader{source: source, end: math.MaxInt64, maxLine: maxLine, verify: func() error { return nil }}, nil
	}
	r := &Reader{
		path: split.Path, start: split.Start, end: split.Start + split.Length, maxLine: maxLine,
		// Only the byte before the split can tell whether a line starts with it.
		next:   max(split.Start-1, 0),
		verify: func() error { return checkUnchanged(files, split) },
	}
	var err error
	if r.source, err = files.Open(split.Path, r.next); err != nil {
		return nil, err
	}
	if err = r.verify(); err == nil {
		err = r.seekFirstLine()
	}
	if err != nil {
		r.source.Close()
		return nil, err
	}
	return r, nil
}

func checkUnchanged(files store.FileSystem, split rpc.Split) error {
	info, err := files.Stat(split.Path)
	if err == nil && store.VersionOf(info) != split.Version {
		err = fmt.Errorf("%w: %s changed while the job ran; run it again on files that stay as they are", ErrBadInput, split.Path)
	}
	return err
}

// Next returns the next line, without its ending. After false, check Err.
func (r *Reader) Next() (string, bool) {
	if r.next >= r.end || r.chunk == "" && !r.fill() {
		return "", false
	}
	length, ending := r.measureLine()
	r.current = r.next
	if length > r.maxLine {
		r.err = r.lineTooLong()
		return "", false
	}
	line := r.chunk[:length]
	r.chunk = r.chunk[length+ending:]
	r.next += int64(length + ending)
	return line, true
}

// measureLine returns the sizes of the chunk's first line and of its ending.
// Two searches for a byte are far quicker than one for either.
func (r *Reader) measureLine() (length, ending int) {
	if r.nextCR < r.next {
		r.nextCR = r.find('\r')
	}
	if r.nextLF < r.next {
		r.nextLF = r.find('\n')
	}
	length = int(min(r.nextCR, r.nextLF) - r.next)
	switch {
	case length == len(r.chunk):
		return length, 0
	case r.nextLF == r.nextCR+1 && length+1 < len(r.chunk):
		return length, 2
	}
	return length, 1
}

// find returns the offset of the chunk's first such byte, or else of its end.
func (r *Reader) find(b byte) int64 {
	if i := strings.IndexByte(r.chunk, b); i >= 0 {
		return r.next + int64(i)
	}
	return r.next + int64(len(r.chunk))
}

// fill makes a chunk of at least one whole line, unless there is none left.
func (r *Reader) fill() bool {
	r.reached.Store(r.next)
	size := 0
	for searched := 0; r.err == nil; r.read() {
		if r.drained {
			size = len(r.unread)
			break
		}
		// A CR at the very end may yet turn out to be half of a CRLF.
		decided := bytes.TrimSuffix(r.unread, []byte("\r"))
		if fresh := decided[searched:]; bytes.IndexByte(fresh, '\n') >= 0 || bytes.IndexByte(fresh, '\r') >= 0 {
			size = bytes.LastIndexAny(decided, "\r\n") + 1
			break
		}
		if searched = len(decided); searched > r.maxLine {
			r.err = r.lineTooLong()
		}
	}
	r.chunk = string(r.unread[:size])
	r.nextCR, r.nextLF = r.find('\r'), r.find('\n')
	r.unread = r.unread[:copy(r.unread, r.unread[size:])]
	return size > 0
}

// read adds to unread.
func (r *Reader) read() {
	size := len(r.unread)
	if cap(r.unread)-size < readSize {
		r.unread = append(make([]byte, 0, 2*max(size, readSize)), r.unread...)
	}
	n, err := io.ReadFull(r.source, r.unread[size:size+readSize])
	r.unread = r.unread[:size+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.drained = true
	} else {
		r.err = err
	}
}

func (r *Reader) discard(n int) {
	r.unread = r.unread[:copy(r.unread, r.unread[n:])]
	r.next += int64(n)
}

// seekFirstLine skips a file's byte order mark, or the end of an earlier
// split's line, which may be of any length.
func (r *Reader) seekFirstLine() error {
	r.read()
	if r.start == 0 {
		if r.end == 0 && len(r.unread) > 0 {
			return fmt.Errorf("%w: %s has content, but says that its size is 0; copy it to an ordinary file", ErrBadInput, r.path)
		}
		if bytes.HasPrefix(r.unread, []byte(byteOrderMark)) {
			r.discard(len(byteOrderMark))
			r.end = max(r.end, r.next+1) // the first line is this split's, however short it is
		}
		if format := foreignFormat(r.unread); format != "" {
			return fmt.Errorf("%w: %s is %s; give it as plain UTF-8 text", ErrBadInput, r.path, format)
		}
		return r.err
	}
	for r.err == nil && r.next < r.end && len(r.unread) > 0 {
		ending := bytes.IndexAny(r.unread, "\r\n")
		if ending < 0 {
			r.discard(len(r.unread))
			r.read()
			continue
		}
		r.discard(ending)
		if len(r.unread) == 1 {
			r.read()
		}
		if bytes.HasPrefix(r.unread, []byte("\r\n")) {
			r.discard(1)
		}
		r.discard(1)
		break
	}
	return r.err
}

func (r *Reader) lineTooLong() error {
	return fmt.Errorf("%w: %s has a line of more than %d bytes at byte %d; if it is text, raise %s",
		ErrBadInput, r.path, r.maxLine, r.next, conf.MaxLineLength.Name)
}

// Err returns what kept Next from giving the split's lines, if anything did.
func (r *Reader) Err() error {
	if r.err != nil {
		return r.err
	}
	return r.verify()
}

// Position says where the line last returned starts.
func (r *Reader) Position() string {
	if r.path == "" {
		return "generated input"
	}
	return fmt.Sprintf("%s, byte %d", r.path, r.current)
}

// Progress returns the share of the split that has been read.
// It may be called from another goroutine.
func (r *Reader) Progress() float64 {
	return min(float64(max(r.reached.Load()-r.start, 0))/float64(max(r.end-r.start, 1)), 1)
}

// Close releases the file.
func (r *Reader) Close() error { return r.source.Close() }
