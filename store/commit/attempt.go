package commit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"howdah/rpc"
	"howdah/store"
)

const manifestName = "_manifest"

// A manifest lists an attempt's files. Publishing goes by it and not by a
// listing, which a network file system may serve stale.
type manifest []manifestEntry

type manifestEntry struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// An Attempt is the place where one attempt writes.
type Attempt struct {
	output Output
	dir    string
}

// Attempt returns the place of an attempt.
func (o Output) Attempt(id rpc.AttemptID) Attempt {
	return Attempt{output: o, dir: path.Join(o.own(), id.String())}
}

// WritePart has write fill the attempt's file, and leaves it ready to publish.
func (a Attempt) WritePart(name string, write func(io.Writer) error) error {
	files := a.output.Files
	// Not MkdirAll: once the job's directory is gone, the attempt must fail.
	if err := files.Mkdir(a.dir, fs.ModePerm); err != nil {
		return fmt.Errorf("cannot write under %s, which every TaskTracker must see: %w", a.output.Dir, err)
	}
	part := path.Join(a.dir, name)
	file, err := files.Create(part)
	if err != nil {
		return err
	}
	if err := write(file); err != nil {
		file.Close()
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	info, err := files.Stat(part)
	if err != nil {
		return err
	}
	listed, err := json.Marshal(manifest{{Name: name, Size: info.Size()}})
	if err != nil {
		return err
	}
	if err := store.WriteFile(files, path.Join(a.dir, manifestName), bytes.NewReader(listed)); err != nil {
		return err
	}
	return a.output.syncDirs(a.dir, a.output.own())
}

func (a Attempt) publish() error {
	files := a.output.Files
	listed, err := a.readManifest()
	if err != nil {
		return fmt.Errorf("cannot read the manifest in %s: %w", a.dir, err)
	}
	for _, entry := range listed {
		// A file that is gone was moved by an earlier try, which Stat confirms.
		published := path.Join(a.output.Dir, entry.Name)
		if err := files.Rename(path.Join(a.dir, entry.Name), published); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		info, err := files.Stat(published)
		if err != nil {
			return err
		}
		if info.Size() != entry.Size {
			return fmt.Errorf("%s has %d bytes, but its task wrote %d", published, info.Size(), entry.Size)
		}
	}
	return nil
}

func (a Attempt) readManifest() (manifest, error) {
	file, err := a.output.Files.Open(path.Join(a.dir, manifestName), 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var listed manifest
	err = json.NewDecoder(file).Decode(&listed)
	return listed, err
}
