package main

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
)

const (
	seed       = 1
	inputFiles = 8
	bufferSize = 1 << 20
)

// A lineSource appends its next line, without the newline, to a buffer.
type lineSource func(buffer []byte) []byte

func seeded() *rand.Rand { return rand.New(rand.NewSource(seed)) }

// generated returns a workload's input function, for data kept under name.
func generated(name string, source func(*rand.Rand) lineSource) func(string, int) (string, error) {
	return func(dataDir string, megabytes int) (string, error) {
		dir := filepath.Join(dataDir, name)
		size, err := sizeOf(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			fmt.Printf("generating %d MB in %s\n", megabytes, dir)
			return dir, generate(dir, source(seeded()), megabytes)
		case err == nil && size/1e6 != int64(megabytes):
			return "", fmt.Errorf("%s holds %d MB and not %d; ask for that size, or name another data directory", dir, size/1e6, megabytes)
		}
		return dir, err
	}
}

func sizeOf(dir string) (size int64, err error) {
	paths, err := filesIn(dir, "")
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, err
}

// generate makes dir appear whole, so that an interrupted run leaves no short input.
func generate(dir string, next lineSource, megabytes int) error {
	partial := dir + ".partial"
	if err := os.MkdirAll(partial, 0o755); err != nil {
		return err
	}
	for i := range inputFiles {
		if err := writeLines(filepath.Join(partial, fmt.Sprintf("in-%d.txt", i)), next, megabytes*1e6/inputFiles); err != nil {
			return err
		}
	}
	return os.Rename(partial, dir)
}

func writeLines(path string, next lineSource, atLeast int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, bufferSize)
	var line []byte
	for written := 0; written < atLeast; written += len(line) {
		line = append(next(line[:0]), '\n')
		w.Write(line)
	}
	return errors.Join(w.Flush(), file.Close())
}

// hundredLines is the start of the text: a job on it costs only its overhead.
func hundredLines(dataDir string, _ int) (string, error) {
	next := zipfText(seeded())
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
func zipfText(r *rand.Rand) lineSource {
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
	}
}

// sortRecords gives 100-byte lines: a random 10-byte key, a tab and a payload.
func sortRecords(r *rand.Rand) lineSource {
	return func(b []byte) []byte {
		b = append(appendLetters(b, r, 10, '#', 90), '\t')
		return appendLetters(b, r, 88, 'A', 26)
	}
}

// visits gives an address, a URL, a date and cents, from four million addresses.
func visits(r *rand.Rand) lineSource {
	const scatter = 2654435761 // odd, so distinct numbers give distinct addresses
	return func(b []byte) []byte {
		a := uint32(r.Intn(4e6)) * scatter
		b = fmt.Appendf(b, "%d.%d.%d.%d,http://example.com/", a>>24, a>>16&255, a>>8&255, a&255)
		b = appendLetters(b, r, 5+r.Intn(30), 'a', 26)
		return fmt.Appendf(b, ",2026-%02d-%02d,%d", 1+r.Intn(12), 1+r.Intn(28), r.Intn(1e4))
	}
}

func appendLetters(b []byte, r *rand.Rand, count int, first byte, span int) []byte {
	for range count {
		b = append(b, first+byte(r.Intn(span)))
	}
	return b
}
