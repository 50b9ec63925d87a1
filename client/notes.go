package client

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// notes is the directory in which a job's tasks leave files for their client.
type notes struct {
	client *Client
	dir    string
	remove func() error
}

// openNotes returns nil if nobody would look at the notes.
func (c *Client) openNotes(plan rpc.Plan) (*notes, error) {
	own, err := c.forJob(plan)
	if err != nil {
		return nil, err
	}
	n := &notes{client: own}
	if conf.Profile.Get(own.Site) || c.Terminal != nil && plan.Reduces > 1 {
		if n.dir, n.remove, err = own.MakeScratch(own.files); err == nil {
			return n, nil
		}
	}
	own.files.Close()
	return nil, err
}

func (n *notes) close() {
	_ = n.remove() // a later client's sweep takes what is left
	n.client.files.Close()
}

// collect saves the profiles of a job that has finished, and returns the greatest
// load of its reduces. The job's outcome stands whatever happens here.
func (n *notes) collect(job rpc.JobID) (greatest rpc.ReduceLoad) {
	c := n.client
	entries, err := c.files.List(n.dir)
	saved, profileDir, lastLoad := 0, job.String()+".profiles", ""
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := entries[i].Name(); {
		case strings.HasPrefix(name, rpc.LoadPrefix):
			lastLoad = name
		case strings.HasSuffix(name, rpc.CPUProfileSuffix):
			saved++
			fallthrough
		case strings.HasSuffix(name, rpc.HeapProfileSuffix):
			err = n.save(name, profileDir)
		}
	}
	switch {
	case err != nil:
		c.logf(warning, "Cannot collect the tasks' profiles and hot keys: %v", err)
	case saved > 0:
		c.logf(info, "Saved the profiles of %s. To see them: go tool pprof -top %s/*%s (or *%s)",
			plural(saved, "attempt"), profileDir, rpc.CPUProfileSuffix, rpc.HeapProfileSuffix)
	case conf.Profile.Get(c.Site):
		c.logf(warning, "No task left a profile; see %s and %s", conf.ProfiledMaps.Name, conf.ProfiledReduces.Name)
	}
	if lastLoad != "" {
		// An attempt that was killed may have left half a note, and then no key is named.
		_ = n.read(lastLoad, func(note io.Reader) error { return json.NewDecoder(note).Decode(&greatest) })
	}
	return greatest
}

func (n *notes) save(name, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return n.read(name, func(note io.Reader) error { return store.WriteFile(store.Local, filepath.Join(dir, name), note) })
}

func (n *notes) read(name string, consume func(io.Reader) error) error {
	file, err := n.client.files.Open(store.Join(n.dir, name), 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return consume(file)
}
