package segment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"howdah/rpc"
)

// A CorruptError says that a segment is not what was written. It is the fault
// of the data, where any other error is the fault of the machine that reads.
type CorruptError struct {
	Segment rpc.Segment
	Reason  string
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("the segment at byte %d of %s is corrupt: %s", e.Segment.Offset, e.Segment.Path, e.Reason)
}

// A reader yields the checked blocks of a segment that is not empty.
type reader struct {
	segment  rpc.Segment
	file     *os.File
	header   [blockHeaderSize]byte // of the next block
	consumed int64                 // up to that header
	checksum uint32
}

func openReader(s rpc.Segment) (*reader, error) {
	r := &reader{segment: s}
	var err error
	if r.file, err = os.Open(s.Path); errors.Is(err, fs.ErrNotExist) {
		return nil, r.corrupt("its file is gone")
	} else if err != nil {
		return nil, err
	}
	if err := r.readAt(r.header[:], 0); err != nil {
		r.file.Close()
		return nil, err
	}
	return r, nil
}

// nextBlock reads a payload into scratch, and returns what take makes of it, or ""
// after the last.
func (r *reader) nextBlock(scratch *[]byte, take func([]byte) string) (string, error) {
	if r.consumed == r.segment.Length {
		return "", nil
	}
	size, compressed, checksum := beginBlock(r.header[:], r.checksum)
	after := r.segment.Length - r.consumed - blockHeaderSize - size
	if size == 0 || after < 0 {
		return "", r.corrupt("a block's size is wrong")
	}
	// One read fetches the payload and the header behind it.
	want := int(size + min(after, blockHeaderSize))
	*scratch = slices.Grow((*scratch)[:0], want)[:want]
	if err := r.readAt(*scratch, r.consumed+blockHeaderSize); err != nil {
		return "", err
	}
	payload := (*scratch)[:size]
	r.checksum = extendChecksum(checksum, payload)
	if r.checksum != binary.LittleEndian.Uint32(r.header[4:]) || after == 0 && r.checksum != r.segment.Checksum {
		return "", r.corrupt("a checksum does not match")
	}
	copy(r.header[:], (*scratch)[size:])
	r.consumed += blockHeaderSize + size
	if compressed {
		return decompress(payload)
	}
	return take(payload), nil
}

func (r *reader) readAt(into []byte, offset int64) error {
	_, err := r.file.ReadAt(into, r.segment.Offset+offset)
	if errors.Is(err, io.EOF) {
		return r.corrupt("it is cut short")
	}
	return err
}

func (r *reader) corrupt(reason string) error {
	return &CorruptError{Segment: r.segment, Reason: reason}
}
