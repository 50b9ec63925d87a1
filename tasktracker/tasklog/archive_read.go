package tasklog

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"howdah/rpc"
	"howdah/store"
)

const (
	// listingLife is how long a bundle that has just been written may go unseen.
	listingLife   = time.Second
	catalogueLife = time.Minute
)

type catalogueKey struct {
	job     rpc.JobID
	tracker string
}

// A catalogue has what one tracker has archived of one job. It is kept for a
// while, as whoever wants one attempt's logs often wants the next's.
type catalogue struct {
	mu      sync.Mutex
	listed  time.Time
	trouble error           // with that listing
	bundles map[string]bool // that have been read
	entries map[string]entry
}

type entry struct {
	*zip.File
	bundle string
}

// find returns nil if nothing of the attempt is archived.
func (ar *Archive) find(id rpc.AttemptID, tracker string) (shelf, error) {
	key := catalogueKey{id.Task.Job, tracker}
	c := ar.catalogue(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	found := map[string]entry{}
	look := func() bool {
		for _, name := range rpc.LogNames {
			if e, ok := c.entries[entryName(id, name)]; ok {
				found[name] = e
			}
		}
		return len(found) > 0
	}
	if !look() && time.Since(c.listed) > listingLife {
		c.trouble, c.listed = ar.fill(c, key), time.Now()
	}
	if !look() {
		return nil, c.trouble
	}
	return func(name string) (stretch, error) {
		e, ok := found[name]
		if !ok {
			return stretch{}, nil
		}
		start, malformed := strconv.ParseInt(e.Comment, 10, 64)
		offset, err := e.DataOffset()
		return stretch{start, start + int64(e.UncompressedSize64), inFile(ar.files, e.bundle, offset)}, errors.Join(err, malformed)
	}, nil
}

func (ar *Archive) catalogue(key catalogueKey) *catalogue {
	ar.mu.Lock()
	defer ar.mu.Unlock()
	if ar.catalogues[key] == nil {
		ar.catalogues[key] = &catalogue{bundles: map[string]bool{}, entries: map[string]entry{}}
		time.AfterFunc(catalogueLife, func() {
			ar.mu.Lock()
			defer ar.mu.Unlock()
			delete(ar.catalogues, key)
		})
	}
	return ar.catalogues[key]
}

// fill reads the indexes of the bundles that are new.
func (ar *Archive) fill(c *catalogue, key catalogueKey) error {
	var bundles []fs.FileInfo
	err := ar.checkPrivate()
	if err == nil {
		bundles, err = ar.files.List(ar.jobDir(key.job))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, info := range slices.DeleteFunc(bundles, func(info fs.FileInfo) bool {
		return c.bundles[info.Name()] || !strings.HasPrefix(info.Name(), key.tracker+".")
	}) {
		path := store.Join(ar.jobDir(key.job), info.Name())
		index, err := zip.NewReader(bundleReader{ar.files, path}, info.Size())
		if errors.Is(err, zip.ErrFormat) { // its tracker is writing it, or died doing so
			continue
		} else if err != nil {
			return err
		}
		c.bundles[info.Name()] = true
		for _, file := range index.File {
			c.entries[file.Name] = entry{file, path}
		}
	}
	return err
}

type bundleReader struct {
	files store.FileSystem
	path  string
}

func (r bundleReader) ReadAt(into []byte, offset int64) (int, error) {
	from, err := r.files.Open(r.path, offset)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	return io.ReadFull(from, into)
}
