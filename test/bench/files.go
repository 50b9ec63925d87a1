package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const bufferSize = 1 << 20

func filesIn(dir, prefix string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths, err
}

// eachFile visits dir's files, in order.
func eachFile(dir string, visit func(path string) error) error {
	paths, err := filesIn(dir, "")
	for _, path := range paths {
		if err := visit(path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return err
}

func eachLine(dir string, visit func(line []byte) error) error {
	return eachFile(dir, func(path string) error { return eachLineOfFile(path, visit) })
}

func eachLineOfFile(path string, visit func(line []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, bufferSize/16), bufferSize)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func sizeOf(dir string) (size int64, err error) {
	err = eachFile(dir, func(path string) error {
		info, err := os.Stat(path)
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}

func readInto(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// cache brings dir's files into the page cache.
func cache(dir string) error {
	return eachFile(dir, func(path string) error { return readInto(io.Discard, path) })
}

func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// makeWhole fills a new directory, so that an interrupted run leaves none that is short.
func makeWhole(dir string, fill func(dir string) error) error {
	fmt.Println("making", dir)
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(partial, 0o755)); err != nil {
		return err
	}
	if err := fill(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}
