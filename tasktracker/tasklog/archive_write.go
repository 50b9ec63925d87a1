package tasklog

import (
	"archive/zip"
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

const (
	// gathering is how long the logs of attempts that did not fail wait for company.
	gathering = 10 * time.Second
	// bundleSize is the most attempts in a bundle, and so the most that a failed one waits behind.
	bundleSize = 500
	// mostWaiting bounds each queue while the storage is down.
	mostWaiting = 100_000
)

func (ar *Archive) add(id rpc.AttemptID, failed bool) {
	ar.mu.Lock()
	defer ar.mu.Unlock()
	queue := &ar.others
	if failed {
		queue = &ar.failed
		ar.hurry()
	}
	if len(*queue) < mostWaiting {
		*queue = append(*queue, id)
	}
}

func (ar *Archive) hurry() {
	select {
	case ar.hurried <- struct{}{}:
	default:
	}
}

// next returns the attempts for a bundle, and the queue at whose front they stay until it is written.
func (ar *Archive) next() ([]rpc.AttemptID, *[]rpc.AttemptID) {
	ar.mu.Lock()
	defer ar.mu.Unlock()
	queue := &ar.failed
	if len(ar.failed) == 0 {
		queue = &ar.others
	}
	ids := *queue
	slices.SortStableFunc(ids, func(a, b rpc.AttemptID) int { return a.Task.Job.Compare(b.Task.Job) })
	size := 0
	for size < min(len(ids), bundleSize) && ids[size].Task.Job == ids[0].Task.Job {
		size++
	}
	return ids[:size:size], queue
}

func (k *Keeper) archive(ctx context.Context) {
	for troubled, last := false, false; !last; {
		select {
		case <-k.Archive.hurried:
		case <-time.After(gathering):
		case <-ctx.Done():
			last = true
		}
		err := k.archiveWaiting()
		if err != nil && !troubled {
			k.Log.WithError(err).Warnf("cannot archive task logs, which are only on this machine meanwhile; see %s", conf.TaskLogArchive.Name)
		}
		troubled = err != nil
	}
}

func (k *Keeper) archiveWaiting() error {
	ar := k.Archive
	for {
		ids, queue := ar.next()
		if len(ids) == 0 {
			return nil
		}
		if err := k.writeBundle(ids); err != nil {
			return err
		}
		ar.mu.Lock()
		*queue = (*queue)[len(ids):]
		ar.mu.Unlock()
	}
}

// writeBundle needs no rename: until its last bytes are there, a file is no zip.
func (k *Keeper) writeBundle(ids []rpc.AttemptID) error {
	ar, job := k.Archive, ids[0].Task.Job
	if err := ar.makeJobDir(job); err != nil {
		return err
	}
	path := store.Join(ar.jobDir(job), ar.tracker+"."+rand.Text()+".zip")
	file, err := ar.files.Create(path)
	if err != nil {
		return err
	}
	bundle := zip.NewWriter(bufio.NewWriterSize(file, 256<<10))
	for _, id := range ids {
		for _, name := range rpc.LogNames {
			if err == nil {
				err = k.addEntry(bundle, id, name)
			}
		}
	}
	if err = errors.Join(err, bundle.Close(), file.Close()); err != nil {
		_ = ar.files.RemoveAll(path) // or it expires
	}
	return err
}

// addEntry stores a log uncompressed, to be read from any offset, with its start as the comment.
func (k *Keeper) addEntry(bundle *zip.Writer, id rpc.AttemptID, name string) error {
	log, lost := onDisk(filepath.Join(k.attemptDir(id), name))
	if lost != nil || log.end == 0 {
		return nil //nolint:nilerr // a log that the disk has lost must not hold up the rest
	}
	from, lost := log.open(0)
	if lost != nil {
		return nil //nolint:nilerr // likewise
	}
	defer from.Close()
	to, err := bundle.CreateHeader(&zip.FileHeader{Name: entryName(id, name), Comment: strconv.FormatInt(log.start, 10), Modified: time.Now()})
	if err == nil {
		_, err = io.Copy(to, salvage{from})
	}
	return err
}

// A salvage ends where its disk fails.
type salvage struct{ from io.Reader }

func (s salvage) Read(into []byte) (int, error) {
	n, err := s.from.Read(into)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

func entryName(id rpc.AttemptID, log string) string { return id.String() + "/" + log }
