package streaming

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/format"
	"howdah/store/text"
	"howdah/tasktracker/child"
	"howdah/tasktracker/segment"
	"howdah/tasktracker/sorting"
)

// A trial runs a job's tasks one after another, with real commands.
type trial struct {
	mapper, combiner, reducer string
	settings                  map[string]string
	reduces, sortMemory       int
	files                     map[string]string // for the tasks' directory

	task *child.Task // one for them all, so that it adds up the counters
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (tr *trial) compile(t *testing.T) child.Job {
	t.Helper()
	values := map[string]string{
		conf.Mapper.Command.Name: url.QueryEscape(tr.mapper), conf.Combiner.Command.Name: url.QueryEscape(tr.combiner),
		conf.Reducer.Command.Name: url.QueryEscape(tr.reducer), conf.Reduces.Name: strconv.Itoa(tr.reduces),
	}
	maps.Copy(values, tr.settings)
	c, err := conf.FromValues(values)
	must(t, err)
	tr.task = &child.Task{Conf: c, Split: rpc.Split{Path: "/data/in.txt"}, Lines: text.Options{MaxSize: 1 << 30}, SortMemory: cmp.Or(tr.sortMemory, 1<<20)}
	tr.task.WorkDir, tr.task.ScratchDir = t.TempDir(), t.TempDir()
	for name, content := range tr.files {
		must(t, os.WriteFile(filepath.Join(tr.task.WorkDir, name), []byte(content), 0o600))
	}
	job, err := Find(nil, c)
	must(t, err)
	return job
}

// run gives each input a map, and returns the part files.
func (tr *trial) run(t *testing.T, inputs ...string) (parts []string, err error) {
	t.Helper()
	job := tr.compile(t)
	segments := make([][]rpc.Segment, tr.reduces)
	for _, input := range inputs {
		in := text.NewReader(strings.NewReader(input), "input", tr.task.Lines)
		if tr.reduces == 0 {
			part, err := tr.writePart(t, func(out child.Sink) error { return job.Map(tr.task, in, out) })
			if parts = append(parts, part); err != nil {
				return parts, err
			}
			continue
		}
		path, index, err := tr.mapAndSort(t, job, in)
		if err != nil {
			return nil, err
		}
		for p, extent := range index {
			segments[p] = append(segments[p], rpc.Segment{Path: path, Extent: extent})
		}
	}
	for _, sorted := range segments {
		part, err := tr.writePart(t, func(out child.Sink) error {
			return (&segment.Passes{Width: 10}).Merge(sorted, func(in *segment.Merger) error { return job.Reduce(tr.task, in, out) })
		})
		if parts = append(parts, part); err != nil {
			return parts, err
		}
	}
	return parts, nil
}

func (tr *trial) mapAndSort(t *testing.T, job child.Job, in format.Reader) (path string, index []rpc.Extent, err error) {
	options := sorting.Options{Memory: tr.task.SortMemory, MergeWidth: 10, Partitions: tr.reduces}
	if job.CombineBatch != nil {
		options.CombineBatch = func(partition int, batch iter.Seq2[string, string], put sorting.Put) error {
			return job.CombineBatch(tr.task, partition, batch, put)
		}
	}
	sorter, err := sorting.New(options)
	must(t, err)
	defer sorter.Free()
	dir := t.TempDir()
	sorter.Begin(dir)
	if err := job.Map(tr.task, in, child.Sink{Sorter: sorter}); err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, "out")
	index, stats, err := sorter.Finish(path)
	tr.task.CountOwn(rpc.FrameworkGroup, child.MapOutputRecords, stats.Records)
	return path, index, err
}

type memoryFile struct{ bytes.Buffer }

func (*memoryFile) Close() error { return nil }

func (tr *trial) writePart(t *testing.T, produce func(child.Sink) error) (string, error) {
	output, err := format.OutputOf(tr.task.Conf)
	must(t, err)
	var file memoryFile
	files := output.NewFiles(format.Destination{Create: func(string) (io.WriteCloser, error) { return &file, nil }})
	writer := output.NewWriter(files)
	err = produce(child.Sink{Output: writer})
	_, closeErr := writer.Close()
	must(t, closeErr)
	must(t, files.Close())
	return file.String(), err
}

// gives wants the part files, with "|" between them.
func (tr *trial) gives(t *testing.T, want string, inputs ...string) {
	t.Helper()
	parts, err := tr.run(t, inputs...)
	if got := strings.Join(parts, "|"); err != nil || got != want {
		t.Errorf("%s: got %.300q, %v; want %.300q", tr.mapper, got, err, want)
	}
}

func (tr *trial) fails(t *testing.T, input string, fragments ...string) {
	t.Helper()
	_, err := tr.run(t, input)
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("%s: got %v, want an error with %q", tr.mapper, err, fragment)
		}
	}
}
