package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// untunedWorkloads give the same three jobs other kinds of input.
var untunedWorkloads = []workload{
	counting("prose", generated("prose", goTree("src/testdata", ".txt"))),
	counting("source", generated("source", goTree("src", ".go"))),
	sorting("urls", generated("urls", urls)),
	sorting("timestamps", generated("timestamps", timestamps)),
	sorting("sorted", generated("sorted", monotonic(0, 1))),
	sorting("reversed", generated("reversed", monotonic(monotonicKeys-1, -1))),
	sorting("hot-key", generated("hot-key", hotKey)),
	summing("distinct", generated("distinct", distinctVisits)),
	sorting("10-byte", generated("10-byte", tenBytes)),
	sorting("1-mb", generated("1-mb", megabytes)),
	sumBy.repacked("gzip", compressed(".gz", func(to io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(to), nil })),
	sumBy.repacked("zstd", compressed(".zst", func(to io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(to) })),
	manyFiles,
	sortLines.withReducers("1-reducer", 1),
	sortLines.withReducers("200-reducers", 200),
}

var manyFiles = wordCount.repacked("small-files", func(from, to string) error { return redivide(from, to, smallFiles) })

func (w workload) repacked(name string, repack func(from, to string) error) workload {
	w.name, w.repack = name, repack
	return w
}

func (w workload) withReducers(name string, reducers int) workload {
	w.name, w.options = name, []string{"-D", fmt.Sprint("mapreduce.job.reduces=", reducers)}
	return w
}

// goTree gives the lines of some of the files that come with Go, again and again.
// Their words have only spaces between them, since the peers know no other kind.
func goTree(dir, extension string) generator {
	return func(*rand.Rand) (lineSource, error) {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return nil, err
		}
		var lines [][]byte
		dir := filepath.Join(strings.TrimSpace(string(root)), dir)
		err = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
			if err != nil || !file.Type().IsRegular() || filepath.Ext(path) != extension {
				return err
			}
			text, err := os.ReadFile(path)
			for line := range bytes.Lines(text) {
				if line = bytes.Map(blankOut, bytes.TrimSuffix(line, []byte("\n"))); len(line) < bufferSize/2 {
					lines = append(lines, line)
				}
			}
			return err
		})
		if len(lines) == 0 {
			return nil, errors.Join(err, fmt.Errorf("%s has no %s file", dir, extension))
		}
		next := -1
		return func(b []byte) []byte {
			next++
			return append(b, lines[next%len(lines)]...)
		}, err
	}
}

func blankOut(r rune) rune {
	if !unicode.IsPrint(r) || r == utf8.RuneError {
		return ' '
	}
	return r
}

// urls gives keys that all share 45 bytes, and in groups many more.
func urls(r *rand.Rand) (lineSource, error) {
	sections := strings.Fields("home-and-garden/outdoor-furniture electronics/cameras-and-lenses electronics/computers books/non-fiction")
	return func(b []byte) []byte {
		b = fmt.Appendf(b, "https://www.example.com/catalogue/department/%s/item-%07d\t", sections[r.Intn(len(sections))], r.Intn(1e7))
		return appendLetters(b, r, 20, 'a', 26)
	}, nil
}

// timestamps gives keys from one day, in no order.
func timestamps(r *rand.Rand) (lineSource, error) {
	day := time.Date(2026, time.March, 14, 0, 0, 0, 0, time.UTC)
	return func(b []byte) []byte {
		b = day.Add(time.Duration(r.Int63n(int64(24*time.Hour)))).AppendFormat(b, "2006-01-02T15:04:05.000000Z\t")
		return appendLetters(b, r, 71, 'a', 26)
	}, nil
}

const monotonicKeys = 10_000_000_000

// monotonic is sortRecords with keys that count up or down.
func monotonic(first, step int) generator {
	return func(r *rand.Rand) (lineSource, error) {
		key := first - step
		return func(b []byte) []byte {
			key += step
			return appendLetters(fmt.Appendf(b, "%010d\t", key), r, 88, 'A', 26)
		}, nil
	}
}

// hotKey is sortRecords with one key in nine lines of ten.
func hotKey(r *rand.Rand) (lineSource, error) {
	next, err := sortRecords(r)
	return func(b []byte) []byte {
		if b = next(b); r.Intn(10) > 0 {
			copy(b, "HotHotHot!")
		}
		return b
	}, err
}

func distinctVisits(r *rand.Rand) (lineSource, error) {
	var visitor uint32
	return func(b []byte) []byte {
		visitor++
		return appendVisit(b, r, visitor)
	}, nil
}

func tenBytes(r *rand.Rand) (lineSource, error) {
	return func(b []byte) []byte { return appendLetters(b, r, 9, 'a', 26) }, nil
}

func megabytes(r *rand.Rand) (lineSource, error) {
	return func(b []byte) []byte {
		return appendLetters(append(appendLetters(b, r, 10, 'a', 26), '\t'), r, 1e6-12, 'A', 26)
	}, nil
}

func compressed(extension string, compress func(io.Writer) (io.WriteCloser, error)) func(from, to string) error {
	return func(from, to string) error {
		return eachFile(from, func(path string) error {
			return writeFile(filepath.Join(to, filepath.Base(path)+extension), func(file io.Writer) error {
				stream, err := compress(file)
				if err != nil {
					return err
				}
				return errors.Join(readInto(stream, path), stream.Close())
			})
		})
	}
}
