package store

import (
	"cmp"
	"errors"
	"os"
)

const (
	// cachedSize is how much of a file goes through the page cache, where its next
	// reader finds it. The rest goes past: the kernel then copies nothing, and does
	// not push out the map output that the file is being made from.
	cachedSize = 16 << 20
	// syncSize is how much must be new before another sync starts.
	syncSize = 16 << 20
)

// A durableFile sends its bytes to the disk, and has the disk make them safe,
// while more are being computed. So the sync in Close has little left to wait for.
type durableFile struct {
	file            *os.File
	written, synced int64
	direct          *directWriter // takes what comes after cachedSize, if one is free
	syncing         chan error    // the result of the sync that was started last
	err             error
}

func (f *durableFile) Write(p []byte) (n int, err error) {
	for n < len(p) && f.err == nil {
		var some int
		some, f.err = f.writeSome(p[n:])
		n, f.written = n+some, f.written+int64(some)
	}
	if f.written-f.synced >= syncSize && (f.syncing == nil || len(f.syncing) > 0) {
		f.awaitSync()
		f.synced, f.syncing = f.written, make(chan error, 1)
		go func(result chan<- error) { result <- f.file.Sync() }(f.syncing)
	}
	return n, f.err
}

// writeSome stops at each multiple of cachedSize, to ask for a directWriter there.
func (f *durableFile) writeSome(p []byte) (int, error) {
	past := f.written % cachedSize
	if f.direct == nil && f.written > 0 && past == 0 {
		f.direct = newDirectWriter(f.file)
	}
	if f.direct == nil {
		return f.file.Write(p[:min(int64(len(p)), cachedSize-past)])
	}
	if err := f.direct.write(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// awaitSync keeps the failure, since the system tells of a lost write only once.
func (f *durableFile) awaitSync() {
	if f.syncing != nil {
		f.err, f.syncing = cmp.Or(f.err, <-f.syncing), nil
	}
}

func (f *durableFile) Close() error {
	if f.direct != nil {
		f.err, f.direct = cmp.Or(f.err, f.direct.finish()), nil
	}
	f.awaitSync()
	err := errors.Join(cmp.Or(f.err, f.file.Sync()), f.file.Close())
	f.err = os.ErrClosed
	return err
}
