package segment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"howdah/rpc"
	"howdah/store/codec"
)

const writeSize = 256 << 10

// A Combiner folds the encoded values of one key into one.
type Combiner interface {
	// Start begins a key. Like Add, it must not keep value.
	Start(value string)
	Add(value string)
	// Result is valid until the next Start.
	Result() string
}

// A Tally counts records.
type Tally struct {
	Written                    int64
	CombinedFrom, CombinedInto int64
	// Advanced, if set, is called each time another block has been written.
	Advanced func()
}

// A Writer writes the segments of one file. The file is not synced: if its
// machine goes down, the task is run again.
//
// After a failure a Writer discards what it is given, and Close says why.
type Writer struct {
	// Codec, if set, compresses each block that it makes smaller.
	Codec      *codec.Codec
	compressed bytes.Buffer

	file   *os.File
	tally  *Tally
	buffer []byte
	block  int // where the open block starts in buffer
	open   rpc.Extent
	err    error

	combiner Combiner
	// With a combiner, a record is held until the next key shows it complete.
	heldKey, heldValue string
	heldCount          int64
}

// Create starts a file, and its first segment. The combiner may be nil.
func Create(path string, combiner Combiner, tally *Tally) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	buffer := make([]byte, blockHeaderSize, writeSize+2*blockSize)
	return &Writer{file: file, tally: tally, combiner: combiner, buffer: buffer}, nil
}

// Add appends a record. Keys must come in order. With a combiner, the strings must
// stay unchanged until the segment ends.
func (w *Writer) Add(key, value string) {
	switch {
	case w.combiner == nil:
		w.put(key, value)
	case w.heldCount == 0 || key != w.heldKey:
		w.putHeld()
		w.heldKey, w.heldValue, w.heldCount = key, value, 1
	default:
		if w.heldCount == 1 {
			w.combiner.Start(w.heldValue)
		}
		w.combiner.Add(value)
		w.heldCount++
	}
}

func (w *Writer) putHeld() {
	switch {
	case w.heldCount == 1:
		w.put(w.heldKey, w.heldValue)
	case w.heldCount > 1:
		value := w.combiner.Result()
		if err := CheckSize(w.heldKey, value); err != nil {
			w.err, value = err, ""
		}
		w.put(w.heldKey, value)
		w.tally.CombinedFrom += w.heldCount
		w.tally.CombinedInto++
	}
	w.heldCount = 0
}

func (w *Writer) put(key, value string) {
	w.buffer = AppendRecord(w.buffer, key, value)
	w.tally.Written++
	if len(w.buffer)-w.block >= blockSize {
		w.endBlock()
	}
}

func (w *Writer) endBlock() {
	header, payload := w.buffer[w.block:], w.buffer[w.block+blockHeaderSize:]
	if len(payload) == 0 {
		return
	}
	size := uint32(len(payload))
	if w.Codec != nil && w.compress(payload) {
		payload = payload[:copy(payload, w.compressed.Bytes())]
		w.buffer, size = w.buffer[:w.block+blockHeaderSize+len(payload)], uint32(len(payload))|compressedFlag
	}
	binary.LittleEndian.PutUint32(header, size)
	_, _, checksum := beginBlock(header, w.open.Checksum)
	w.open.Checksum = extendChecksum(checksum, payload)
	w.open.Length += int64(blockHeaderSize + len(payload))
	binary.LittleEndian.PutUint32(header[4:], w.open.Checksum)
	if len(w.buffer) >= writeSize {
		// Aligned writes let the kernel cache the file in large pages.
		w.write(len(w.buffer) / writeSize * writeSize)
	}
	if w.tally.Advanced != nil {
		w.tally.Advanced()
	}
	w.block = len(w.buffer)
	w.buffer = append(w.buffer, make([]byte, blockHeaderSize)...)
}

func (w *Writer) write(size int) {
	if w.err == nil {
		_, w.err = w.file.Write(w.buffer[:size])
	}
	w.buffer = w.buffer[:copy(w.buffer, w.buffer[size:])]
}

// EndSegment ends the current segment, and starts the next.
func (w *Writer) EndSegment() rpc.Extent {
	w.putHeld()
	w.endBlock()
	ended := w.open
	w.open = rpc.Extent{Offset: ended.Offset + ended.Length}
	return ended
}

// Close writes the segments that have ended.
func (w *Writer) Close() error {
	w.write(w.block)
	return errors.Join(w.err, w.file.Close())
}
