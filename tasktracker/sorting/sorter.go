// Package sorting turns what a map emits into one sorted, partitioned file, in
// bounded memory and with no allocation per record.
//
// Records gather in a buffer, which is sorted and spilled to disk whenever it
// is full; at the end the spills are merged. Numbers that can be combined are
// looked up in a hash table, so that the buffer holds each key once. A
// combiner that may change keys gets sorted batches from a second buffer, and
// what it makes is sorted anew.
package sorting

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"

	"howdah/rpc"
	"howdah/store/codec"
	"howdah/tasktracker/segment"
)

// Options configures a Sorter for the maps of one job.
type Options struct {
	Memory      int // in bytes, under 4 GiB
	MergeWidth  int
	Partitions  int
	Partitioner Partitioner
	Codec       *codec.Codec // of the spills and the output; may be nil

	// Combiner, if set, is applied to each spill and merge.
	Combiner segment.Combiner
	// CombineNumbers, if set, does the same to numbers, which come through NumberAdder.
	CombineNumbers func(a, b uint64) uint64
	// CombineBatch, if set, is given the records of one partition at a time, in
	// order, and puts what is to be kept in that partition. Its keys may be any.
	CombineBatch func(partition int, batch iter.Seq2[string, string], put Put) error

	// Advanced, if set, is called often while a sort, spill or merge goes on.
	Advanced func()
}

// A Put takes a record for a partition. It keeps neither string.
type Put func(partition int, key, value string)

// Stats counts what one map emitted, and what became of it.
type Stats struct {
	Records int64
	Spills  int
	segment.Tally
}

// A Sorter sorts the output of one map after another, in the same memory.
// After a failure it discards what it is given, and is good only to be freed.
type Sorter struct {
	options Options
	buffer  *buffer
	table   *table  // nil unless numbers are combined
	batch   *buffer // nil unless batches are
	number  segment.NumberBuffer

	scratchDir string
	spills     []spill
	stats      Stats
	err        error
}

type spill struct {
	path  string
	index []rpc.Extent
}

// New returns a Sorter, which must be freed.
func New(options Options) (*Sorter, error) {
	if options.Advanced == nil {
		options.Advanced = func() {}
	}
	s := &Sorter{options: options}
	var err error
	switch {
	case options.CombineNumbers != nil:
		if s.table, err = newTable(options.Memory, options.Advanced); err == nil {
			s.buffer = s.table.buffer
			s.table.combine, s.table.partition = options.CombineNumbers, options.Partitioner
			s.table.full = func() { s.err = cmp.Or(s.err, s.spillBuffer()) }
			s.table.pass = func(key string, value uint64) { s.store(options.Partitioner(key), key, s.number.EncodeKey(value)) }
		}
	case options.CombineBatch != nil:
		if s.batch, err = newBuffer(options.Memory/2, options.Advanced); err == nil {
			s.buffer, err = newBuffer(options.Memory/2, options.Advanced)
		}
	default:
		s.buffer, err = newBuffer(options.Memory, options.Advanced)
	}
	if err != nil {
		s.Free()
		return nil, err
	}
	return s, nil
}

// Free returns the Sorter's memory to the system.
func (s *Sorter) Free() {
	if s.table != nil {
		s.table.memory.free()
	}
	for _, b := range []*buffer{s.buffer, s.batch} {
		if b != nil {
			b.memory.free()
		}
	}
	*s = Sorter{}
}

// Begin starts a map, whose spills go to scratchDir.
func (s *Sorter) Begin(scratchDir string) {
	s.scratchDir, s.spills, s.stats = scratchDir, nil, Stats{Tally: segment.Tally{Advanced: s.options.Advanced}}
}

// Add takes a record, unless numbers are combined. It keeps neither string.
func (s *Sorter) Add(key, value string) {
	s.stats.Records++
	s.store(s.options.Partitioner(key), key, value)
}

// NumberAdder returns what stands in place of Add if numbers are combined.
func (s *Sorter) NumberAdder() func(key string, value uint64) { return s.table.adder() }

func (s *Sorter) store(partition int, key, value string) {
	if !s.buffer.add(partition, key, value) && s.err == nil {
		s.err = s.spillAndStore(partition, key, value)
	}
}

func (s *Sorter) spillAndStore(partition int, key, value string) error {
	if err := s.spillBuffer(); err != nil || s.buffer.add(partition, key, value) {
		return err
	}
	// The record is larger than the buffer, so it makes a spill by itself.
	if err := segment.CheckSize(key, value); err != nil {
		return err
	}
	return s.spill(func(w *segment.Writer) ([]rpc.Extent, error) {
		index := make([]rpc.Extent, s.options.Partitions)
		w.Add(key, value)
		index[partition] = w.EndSegment()
		return index, nil
	})
}

// A filler writes the segments of a file, and returns its index.
type filler func(*segment.Writer) ([]rpc.Extent, error)

func (s *Sorter) fromBuffer(w *segment.Writer) ([]rpc.Extent, error) {
	index := make([]rpc.Extent, s.options.Partitions)
	s.buffer.sortEach(len(index), func(partition, _ int, sorted iter.Seq2[string, string]) {
		for key, value := range sorted {
			w.Add(key, value)
		}
		index[partition] = w.EndSegment()
	})
	if s.table != nil {
		s.table.forget()
	}
	return index, nil
}

func (s *Sorter) fromSpills(w *segment.Writer) ([]rpc.Extent, error) {
	passes := segment.Passes{Width: s.options.MergeWidth, ScratchDir: s.scratchDir, Combiner: s.options.Combiner, Tally: &s.stats.Tally}
	index := make([]rpc.Extent, s.options.Partitions)
	segments := make([]rpc.Segment, len(s.spills))
	for p := range index {
		for i, spill := range s.spills {
			segments[i] = rpc.Segment{Path: spill.path, Extent: spill.index[p]}
		}
		if err := passes.MergeInto(w, segments); err != nil {
			return nil, err
		}
		index[p] = w.EndSegment()
	}
	return index, nil
}

func (s *Sorter) writeFile(path string, fill filler) ([]rpc.Extent, error) {
	w, err := segment.Create(path, s.options.Combiner, &s.stats.Tally)
	if err != nil {
		return nil, err
	}
	w.Codec = s.options.Codec
	index, err := fill(w)
	return index, errors.Join(err, w.Close())
}

func (s *Sorter) spill(fill filler) error {
	path := filepath.Join(s.scratchDir, fmt.Sprintf("spill-%d", len(s.spills)))
	index, err := s.writeFile(path, fill)
	s.spills = append(s.spills, spill{path, index})
	s.stats.Spills++
	return err
}

func (s *Sorter) spillBuffer() error {
	if len(s.buffer.entries) == 0 || s.err != nil {
		return nil
	}
	return s.spill(s.fromBuffer)
}

// Err returns the failure, if there has been one.
func (s *Sorter) Err() error { return s.err }

// Finish writes the map's output to path, and returns where each partition lies.
func (s *Sorter) Finish(path string) ([]rpc.Extent, Stats, error) {
	if s.table != nil {
		taken, kept := s.table.finish()
		s.stats.Records += taken
		s.stats.CombinedFrom += taken
		s.stats.CombinedInto += kept
	}
	if s.batch != nil {
		s.combineBatch()
	}
	fill := s.fromBuffer
	if s.err == nil && len(s.spills) > 0 {
		s.err, fill = s.spillBuffer(), s.fromSpills
	}
	var index []rpc.Extent
	if s.err == nil {
		index, s.err = s.writeFile(path, fill)
	}
	return index, s.stats, s.err
}
