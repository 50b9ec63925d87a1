package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"howdah/rpc"
	"howdah/store"
	"howdah/store/codec"
)

// openSource starts to read a split's file at from, which is not after the split's start.
func openSource(files store.FileSystem, split rpc.Split, from int64, options Options) (source, error) {
	if split.Path == "" {
		return newSource(strings.NewReader(split.Text), "", options), nil
	}
	compression, compressed := codec.ForPath(split.Path)
	if compressed && split.Start > 0 { // the whole file is its first split's
		return newSource(strings.NewReader(""), split.Path, options), nil
	}
	s, err := openFile(files, split, from, options)
	if err != nil {
		return s, err
	}
	if compressed {
		s.decompress(compression)
	} else {
		s.start, s.end, s.taken = split.Start, split.Start+split.Length, from
		s.plain, _ = s.stored.Reader.(*os.File)
	}
	err = s.begin(from == 0)
	return s, err
}

// openBzip2Lines gives the lines of a part of a file, and nothing else.
func openBzip2Lines(files store.FileSystem, split rpc.Split, options Options) (source, error) {
	s, err := openFile(files, split, split.Start, options)
	if err != nil {
		return s, err
	}
	if s.stream = codec.NewBzip2Split(s.stream, split.Start, split.Start+split.Length).Lines(); split.Start > 0 {
		s.path = fmt.Sprintf("%s (the blocks from byte %d on)", split.Path, split.Start)
	}
	err = s.begin(split.Start == 0)
	return s, err
}

func openFile(files store.FileSystem, split rpc.Split, from int64, options Options) (source, error) {
	if err := CheckName(split.Path); err != nil {
		return source{}, err
	}
	// Every split checks the file's start, as a job may go on without its first.
	if from > 0 {
		whole, err := openSource(files, rpc.Split{Path: split.Path, Length: split.Start + split.Length, Version: split.Version}, 0, options)
		if err != nil {
			return source{}, err
		}
		whole.Close()
	}
	file, err := files.Open(split.Path, from)
	if err != nil {
		return source{}, err
	}
	s := newSource(file, split.Path, options)
	s.closers, s.stored.size = []io.Closer{file}, split.Length
	return s, nil
}

// begin makes the first read, and closes the source if that fails.
func (s *source) begin(atHead bool) error {
	if s.read(); atHead && s.err == nil {
		s.err = s.checkHead()
	}
	if s.err != nil {
		s.Close()
	}
	return s.err
}

func (s *source) decompress(compression *codec.Codec) {
	plain, err := compression.NewReader(s.stream)
	if err != nil {
		s.err = err
		return
	}
	s.stream, s.closers = plain, append(s.closers, plain)
}

// checkHead refuses what is not text, and skips a byte order mark.
func (s *source) checkHead() error {
	if s.end == 0 && len(s.unread) > 0 {
		return fmt.Errorf("%w: %s has content, but says that its size is 0; copy it to an ordinary file", ErrBadInput, s.path)
	}
	if format := foreignFormat(s.unread); format != "" {
		return fmt.Errorf("%w: %s is %s", ErrBadInput, s.path, format)
	}
	if s.marked = s.start == 0 && bytes.HasPrefix(s.unread, []byte(byteOrderMark)); s.marked {
		s.discard(len(byteOrderMark))
	}
	return nil
}
