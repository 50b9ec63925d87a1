package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
)

const (
	seed       = 1
	inputFiles = 8
)

// A lineSource appends its next line, without the newline, to a buffer.
type lineSource func(buffer []byte) []byte

// A generator starts a lineSource.
type generator func(*rand.Rand) (lineSource, error)

// An input returns its directory, which it makes in dataDir if need be.
type input func(dataDir string, megabytes int) (string, error)

func seeded() *rand.Rand { return rand.New(rand.NewSource(seed)) }

// generated returns an input whose data is kept under name.
func generated(name string, start generator) input {
	return func(dataDir string, megabytes int) (string, error) {
		dir := filepath.Join(dataDir, name)
		size, err := sizeOf(dir)
		// Each file ends with a whole line, which may be a megabyte long.
		switch held := int(size / 1e6); {
		case errors.Is(err, fs.ErrNotExist):
			return dir, makeWhole(dir, func(dir string) error { return generate(dir, start, megabytes) })
		case err == nil && (held < megabytes || held >= megabytes+inputFiles):
			return "", fmt.Errorf("%s holds %d MB and not %d; ask for that size, or name another data directory", dir, held, megabytes)
		}
		return dir, err
	}
}

func generate(dir string, start generator, megabytes int) error {
	next, err := start(seeded())
	for i := 0; i < inputFiles && err == nil; i++ {
		err = writeFile(filepath.Join(dir, fmt.Sprintf("in-%d.txt", i)), func(file io.Writer) error {
			w := bufio.NewWriterSize(file, bufferSize)
			var line []byte
			for written := 0; written < megabytes*1e6/inputFiles; written += len(line) {
				line = append(next(line[:0]), '\n')
				w.Write(line)
			}
			return w.Flush()
		})
	}
	return err
}

// hundredLines is the start of the text: a job on it costs only its overhead.
func hundredLines(dataDir string, _ int) (string, error) {
	next, err := zipfText(seeded())
	if err != nil {
		return "", err
	}
	var text []byte
	for range 100 {
		text = append(next(text), '\n')
	}
	dir := filepath.Join(dataDir, "tiny")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "in-0.txt"), text, 0o644)
}

// zipfText gives lines of Zipf-distributed words from a vocabulary of a million.
func zipfText(r *rand.Rand) (lineSource, error) {
	words := make([][]byte, 1e6)
	for i := range words {
		words[i] = appendLetters(nil, r, 2+min(i/50, 3)+r.Intn(7), 'a', 26)
	}
	zipf := rand.NewZipf(r, 1.1, 2, uint64(len(words)-1))
	return func(b []byte) []byte {
		for range 4 + r.Intn(16) {
			b = append(append(b, words[zipf.Uint64()]...), ' ')
		}
		return b[:len(b)-1]
	}, nil
}

// sortRecords gives 100-byte lines: a random 10-byte key, a tab and a payload.
func sortRecords(r *rand.Rand) (lineSource, error) {
	return func(b []byte) []byte {
		b = append(appendLetters(b, r, 10, '#', 90), '\t')
		return appendLetters(b, r, 88, 'A', 26)
	}, nil
}

// visits gives an address, a URL, a date and cents, from four million addresses.
func visits(r *rand.Rand) (lineSource, error) {
	return func(b []byte) []byte { return appendVisit(b, r, uint32(r.Intn(4e6))) }, nil
}

func appendVisit(b []byte, r *rand.Rand, visitor uint32) []byte {
	const scatter = 2654435761 // odd, so distinct numbers give distinct addresses
	a := visitor * scatter
	b = fmt.Appendf(b, "%d.%d.%d.%d,http://example.com/", a>>24, a>>16&255, a>>8&255, a&255)
	b = appendLetters(b, r, 5+r.Intn(30), 'a', 26)
	return fmt.Appendf(b, ",2026-%02d-%02d,%d", 1+r.Intn(12), 1+r.Intn(28), r.Intn(1e4))
}

func appendLetters(b []byte, r *rand.Rand, count int, first byte, span int) []byte {
	for range count {
		b = append(b, first+byte(r.Intn(span)))
	}
	return b
}
