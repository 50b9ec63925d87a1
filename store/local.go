package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"howdah/rpc"
)

// Local is the POSIX file system as this machine has mounted it.
var Local FileSystem = local{}

type local struct{}

func (local) Open(path string, offset int64) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if offset == 0 { // a pipe cannot seek, even to where it is
		return file, nil
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (local) Create(path string) (io.WriteCloser, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &durableFile{file: file}, nil
}

func (local) List(dir string) ([]fs.FileInfo, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0) // opening a pipe would wait
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.Readdir(0)
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (local) SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some network file systems have no way, and no need, to sync a directory.
	if err := file.Sync(); !errors.Is(err, unix.EINVAL) {
		return err
	}
	return nil
}

func (local) CheckWritable(dir string) error {
	return withPath("write in", dir, unix.Access(dir, unix.W_OK|unix.X_OK))
}

func (local) RemoveDir(dir string) error { return withPath("rmdir", dir, unix.Rmdir(dir)) }

func withPath(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// A mounted file is as near to one machine as to another.
func (local) Locations(string, int64, int64) ([]rpc.Location, error) { return nil, nil }

func (local) Stat(path string) (fs.FileInfo, error)     { return os.Stat(path) }
func (local) Chmod(path string, perm fs.FileMode) error { return os.Chmod(path, perm) }
func (local) Mkdir(dir string, perm fs.FileMode) error  { return os.Mkdir(dir, perm) }
func (local) MkdirAll(dir string) error                 { return os.MkdirAll(dir, 0o777) }
func (local) Rename(from, to string) error              { return os.Rename(from, to) }
func (local) Lstat(path string) (fs.FileInfo, error)    { return os.Lstat(path) }
func (local) RemoveAll(path string) error               { return os.RemoveAll(path) }
