// Package cache is a TaskTracker's part of the distributed cache: local copies
// of the files and archives that jobs bring, shared by content.
package cache

import (
	"container/list"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/account"
)

// A Cache holds copies in one directory. It is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64

	mu      sync.Mutex
	entries map[key]*entry
	// turns has a channel for each key that is being checked or fetched, which
	// is closed when that is over.
	turns map[key]chan struct{}
	idle  list.List // of the entries that nobody holds, least recently used first
	size  int64     // of every entry, held or not
}

// A Holder is a job that wants a copy.
type Holder struct {
	Job  rpc.JobID
	User string
	// Account is the only one to reach a copy that is not public.
	Account account.Account
}

// A key is the same for all who may share a copy.
type key struct {
	sha256  string
	archive string
	// extension is kept for programs that follow a link and go by what they find.
	extension  string
	visibility rpc.Visibility
	user       string
	job        rpc.JobID
}

func keyOf(h Holder, f rpc.CachedFile) key {
	k := key{sha256: f.SHA256, archive: f.Archive, visibility: f.Visibility}
	if f.Archive == "" {
		k.extension = filepath.Ext(f.Link)
	}
	if f.Visibility != rpc.Public {
		k.user = h.User
	}
	if f.Visibility == rpc.JobOnly {
		k.job = h.Job
	}
	return k
}

// An entry is a copy in use. One that is no longer in Cache.entries goes with
// its last holder.
type entry struct {
	localCopy
	key     key
	holders int
	place   *list.Element // in Cache.idle, while there are no holders
}

// Open returns an empty cache in dir, and removes whatever was there. Copies
// that nobody holds are evicted while all of them take more than limit bytes.
func Open(dir string, limit int64) (*Cache, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = RemoveAll(dir)
	}
	if err == nil {
		err = account.MakePassable(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot prepare the distributed cache: %w", err)
	}
	return &Cache{dir: dir, limit: limit, entries: map[key]*entry{}, turns: map[key]chan struct{}{}}, nil
}

// Close removes the cache's directory. Nothing may be held any more.
func (c *Cache) Close() error { return RemoveAll(c.dir) }

// Acquire returns the absolute path of a read-only copy of f, or of the directory
// that it unpacks to. The copy stays until release is called. Each call inspects
// all the files of a copy that is there already, so call it once for a job.
func (c *Cache) Acquire(ctx context.Context, files store.FileSystem, h Holder, f rpc.CachedFile) (path string, release func(), err error) {
	k := keyOf(h, f)
	// Users do not wait for each other, since one could name a source that never ends.
	turn := k
	turn.user = h.User
	endTurn, err := c.awaitTurn(ctx, turn)
	if err != nil {
		return "", nil, err
	}
	defer endTurn()

	e := c.hold(k)
	if e != nil && !e.intact() {
		c.disown(e)
		e = nil
	}
	if e == nil {
		fetched, err := fetch(ctx, files, h.Account, f, c.dir)
		if err != nil {
			return "", nil, fmt.Errorf("cannot fetch %s for the distributed cache: %w", f.Link, err)
		}
		e = c.add(k, fetched)
	}
	return e.path, sync.OnceFunc(func() { c.release(e) }), nil
}

// awaitTurn lets one caller at a time work on a key. If its fetch fails, or its
// job is killed, the next one tries with its own job's staged file.
func (c *Cache) awaitTurn(ctx context.Context, k key) (end func(), err error) {
	for {
		c.mu.Lock()
		over, taken := c.turns[k]
		if !taken {
			over = make(chan struct{})
			c.turns[k] = over
		}
		c.mu.Unlock()
		if !taken {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.turns, k)
				close(over)
			}, nil
		}
		select {
		case <-over:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Cache) hold(k key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[k]
	if e != nil {
		if e.holders++; e.holders == 1 {
			c.idle.Remove(e.place)
		}
	}
	return e
}

func (c *Cache) add(k key, fetched localCopy) *entry {
	e := &entry{localCopy: fetched, key: k, holders: 1}
	c.mu.Lock()
	c.entries[k] = e
	c.size += e.size
	evicted := c.evict()
	c.mu.Unlock()
	remove(evicted)
	return e
}

// disown releases an entry, and gives it to nobody again.
func (c *Cache) disown(e *entry) {
	c.mu.Lock()
	if c.entries[e.key] == e {
		delete(c.entries, e.key)
	}
	c.mu.Unlock()
	c.release(e)
}

func (c *Cache) release(e *entry) {
	var gone []*entry
	c.mu.Lock()
	if e.holders--; e.holders == 0 {
		if c.entries[e.key] == e && e.key.visibility != rpc.JobOnly {
			e.place = c.idle.PushBack(e)
		} else {
			gone = append(gone, c.forget(e))
		}
	}
	gone = append(gone, c.evict()...)
	c.mu.Unlock()
	remove(gone)
}

// evict returns the entries whose files are to be removed. The caller holds c.mu.
func (c *Cache) evict() (evicted []*entry) {
	for c.size > c.limit && c.idle.Len() > 0 {
		evicted = append(evicted, c.forget(c.idle.Remove(c.idle.Front()).(*entry)))
	}
	return evicted
}

func (c *Cache) forget(e *entry) *entry {
	if c.entries[e.key] == e {
		delete(c.entries, e.key)
	}
	c.size -= e.size
	return e
}

func remove(entries []*entry) {
	for _, e := range entries {
		_ = RemoveAll(e.dir) // what a failing disk keeps goes at the next Open
	}
}
