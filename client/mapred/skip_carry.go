package mapred

import (
	"fmt"
	"os"
	"path"
	"strconv"

	"howdah/client"
	"howdah/store"
)

// skippedDir is where an output has the records that its job skipped.
const skippedDir = "_skipped"

// A carriedSkips is a copy of what a job skipped, which outlives its output in a Temp.
type carriedSkips struct{ name, dir string }

// carrySkipped follows a job's success. What jobs skip on their way to a Temp is
// saved in the next output that lasts. The job's outcome stands whatever happens here.
func (d *Driver) carrySkipped(job, output string, counters Counters) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var err error
	switch _, isTemp := d.temps[pinned(output)]; {
	case isTemp && counters.Skipped() > 0:
		d.skippingJobs++
		name := strconv.Itoa(d.skippingJobs) + "-" + path.Base(job)
		carried := carriedSkips{name, store.Join(store.Dir(output), skippedDir, name)}
		if err = copyFiles(d.files, store.Join(output, skippedDir), carried.dir); err == nil {
			d.carried = append(d.carried, carried)
		}
	case !isTemp && output != "":
		for ; len(d.carried) > 0 && err == nil; d.carried = d.carried[1:] {
			err = copyFiles(d.files, d.carried[0].dir, store.Join(output, skippedDir, d.carried[0].name))
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "howdah: warning: cannot keep the skipped records:", client.Printable(err.Error()))
	}
}

func copyFiles(files store.FileSystem, from, to string) error {
	entries, err := files.List(from)
	if err != nil {
		return err
	}
	if err := files.MkdirAll(to); err != nil {
		return err
	}
	for _, entry := range entries {
		file, err := files.Open(store.Join(from, entry.Name()), 0)
		if err != nil {
			return err
		}
		err = store.WriteFile(files, store.Join(to, entry.Name()), file)
		if file.Close(); err != nil {
			return err
		}
	}
	return nil
}
