// Package store gives access to the file system that holds users' data.
// Its sub-packages hold the formats, the output committer and the Raft journal.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"howdah/conf"
	"howdah/rpc"
)

// A FileSystem is storage that clients and TaskTrackers all see at the same
// absolute paths. Its errors match fs.ErrNotExist and fs.ErrExist.
type FileSystem interface {
	// Open reads a file from offset on.
	Open(path string, offset int64) (io.ReadCloser, error)
	// Create makes a new file in an existing directory. Close makes it durable.
	Create(path string) (io.WriteCloser, error)
	Stat(path string) (fs.FileInfo, error)
	// Lstat describes a link itself.
	Lstat(path string) (fs.FileInfo, error)
	// List returns the names in a directory, in order.
	List(dir string) ([]string, error)
	// Glob returns the paths that match a shell pattern, in order.
	Glob(pattern string) ([]string, error)
	// Locations says which machines hold a range of a file, if any do.
	Locations(path string, offset, length int64) ([]rpc.Location, error)

	// CheckWritable fails if this user could not make an entry in dir.
	CheckWritable(dir string) error
	Mkdir(dir string, perm fs.FileMode) error
	MkdirAll(dir string) error
	// Rename is atomic, and replaces a file.
	Rename(from, to string) error
	// RemoveDir deletes an empty directory, and nothing else.
	RemoveDir(dir string) error
	RemoveAll(path string) error
	// SyncDir makes the changes to a directory's entries durable.
	SyncDir(dir string) error
}

// Resolve turns a path or file:// URI, as a user typed it, into an absolute path.
func Resolve(c *conf.Config, name string) (string, error) {
	return resolve(c, name, strings.NewReplacer())
}

// ResolvePattern is Resolve for a glob, in which the working directory's own
// name must match only itself.
func ResolvePattern(c *conf.Config, pattern string) (string, error) {
	return resolve(c, pattern, strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`))
}

func resolve(c *conf.Config, name string, escape *strings.Replacer) (string, error) {
	if name == "" {
		return "", errors.New("a path is empty")
	}
	if path, ok := strings.CutPrefix(name, "file:"); ok && strings.HasPrefix(path, "/") {
		if strings.HasPrefix(path, "//") && !strings.HasPrefix(path, "///") {
			return "", fmt.Errorf("%s names a host; write file:///PATH, with three slashes", name)
		}
		return filepath.Clean(path), nil
	}
	if strings.Contains(name, "://") {
		return "", fmt.Errorf("cannot reach %s: howdah reads and writes mounted file systems only; give a plain path", name)
	}
	if other := conf.DefaultFS.Get(c); !strings.HasPrefix(other, "file:") {
		return "", fmt.Errorf("%s is on %s (%s), which howdah cannot reach; for a mounted file system write file:///PATH",
			name, other, conf.DefaultFS.Name)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	// Not os.Getwd: $PWD may lead through a link, and then ".." would mean
	// another directory than it does to other commands.
	workDir, err := syscall.Getwd()
	return filepath.Join(escape.Replace(workDir), name), err
}

// VersionOf returns what pins a file's content.
func VersionOf(info fs.FileInfo) rpc.FileVersion {
	return rpc.FileVersion{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// WriteFile creates a durable file with what content yields.
func WriteFile(files FileSystem, path string, content io.Reader) error {
	file, err := files.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
