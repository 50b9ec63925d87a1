package text

import (
	"bytes"
	"io"
	"strings"

	"howdah/rpc"
	"howdah/store"
	"howdah/store/codec"
)

// A Reader yields the lines that start within a split, so that each line of a
// file belongs to exactly one. A line ends at LF, CR or CRLF.
type Reader struct {
	source
	chunk string // whole lines that are yet to be returned
	next  int64  // the offset of the chunk's first byte
	// nextCR is the offset of the chunk's first CR, or else of its end, until next has passed it.
	nextCR int64
}

// Open starts to read a split.
func Open(files store.FileSystem, split rpc.Split, options Options) (*Reader, error) {
	if compression, _ := codec.ForPath(split.Path); compression == codec.Bzip2 && split.Length < split.Version.Size {
		s, err := openBzip2Lines(files, split, options)
		if err != nil {
			return nil, err
		}
		return &Reader{source: s, next: s.taken}, nil
	}
	// Only the byte before the split can tell whether a line starts with it.
	s, err := openSource(files, split, max(split.Start-1, 0), options)
	if err != nil {
		return nil, err
	}
	r := &Reader{source: s}
	if r.claimFirstRecord(); r.start > 0 {
		r.skipLine()
	}
	r.next = r.taken
	return r, nil
}

// NewReader reads the lines of a stream, which errors call by name.
func NewReader(stream io.Reader, name string, options Options) *Reader {
	return &Reader{source: newSource(stream, name, options)}
}

// Next returns the next line, without its ending. After false, check Err.
func (r *Reader) Next() (string, bool) {
	if r.next >= r.end || r.chunk == "" && !r.fill() {
		return "", false
	}
	if r.nextCR < r.next {
		r.findCR()
	}
	// Two searches for a byte are far quicker than one for either.
	line, ending := r.chunk[:r.nextCR-r.next], 1
	if i := strings.IndexByte(line, '\n'); i >= 0 {
		line = line[:i]
	} else if rest := r.chunk[len(line):]; rest == "" {
		ending = 0
	} else if strings.HasPrefix(rest, "\r\n") {
		ending = 2
	}
	if r.current = r.next; len(line) > r.MaxSize {
		r.err = r.tooLong(r.next)
		return "", false
	}
	r.chunk = r.chunk[len(line)+ending:]
	r.next += int64(len(line) + ending)
	return line, true
}

// NextBlock returns many lines at once, each with its ending, where those are
// all LF. If it returns "", the caller goes on with Next.
func (r *Reader) NextBlock() string {
	if r.next >= r.end || r.chunk == "" && !r.fill() {
		return ""
	}
	block, after := r.chunk, r.next+int64(len(r.chunk))
	if r.nextCR < after || after > r.end || len(block) > r.MaxSize || block[len(block)-1] != '\n' {
		return ""
	}
	r.chunk, r.current, r.next = "", r.next, after
	return block
}

func (r *Reader) findCR() {
	before, _, _ := strings.Cut(r.chunk, "\r")
	r.nextCR = r.next + int64(len(before))
}

// fill makes a chunk of at least one whole line, unless there is none left.
func (r *Reader) fill() bool {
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
		if searched = len(decided); searched > r.MaxSize {
			r.err = r.tooLong(r.next)
			break
		}
	}
	r.chunk = r.take(size)
	r.findCR()
	return size > 0
}

// skipLine skips the end of an earlier split's line, which may be of any length.
func (r *Reader) skipLine() {
	for r.err == nil && r.taken < r.end && len(r.unread) > 0 {
		line, _, _ := bytes.Cut(r.unread, []byte("\n"))
		line, _, _ = bytes.Cut(line, []byte("\r"))
		if len(line) == len(r.unread) {
			r.discard(len(r.unread))
			r.read()
			continue
		}
		r.discard(len(line))
		if len(r.unread) == 1 {
			r.read()
		}
		if bytes.HasPrefix(r.unread, []byte("\r\n")) {
			r.discard(1)
		}
		r.discard(1)
		return
	}
}
