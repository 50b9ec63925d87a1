package child

import (
	"iter"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/store/format"
	"howdah/tasktracker/sorting"
)

func (a *attempt) runMap() (err error) {
	var emitted int64
	sort := func(format.Output) (err error) {
		emitted, err = a.mapAndSort()
		return err
	}
	switch {
	case a.plan.Reduces == 0:
		emitted, err = a.writePart(a.mapPieces)
	case a.job.SideFiles:
		err = a.inPlace("part-m", sort)
	default:
		err = sort(format.Output{})
	}
	a.CountOwn(rpc.FrameworkGroup, MapOutputRecords, emitted)
	return err
}

// mapPieces gives the job's Map each piece of the split in turn.
func (a *attempt) mapPieces(out Sink) error {
	input, err := format.InputOf(a.conf)
	if err != nil {
		return err
	}
	split, err := format.Unstow(a.plan.Splits[a.Attempt.Task.Index])
	if err != nil {
		return err
	}
	a.logf("reading %d bytes from byte %d of %q, and %d more files", split.Length, split.Start, split.Path, len(split.More))
	a.CountOwn(rpc.InputGroup, "Bytes Read", split.Size())
	if a.job.MapSplit != nil {
		return a.job.MapSplit(&a.Task, split, out)
	}

	open, options := input.OpenLines, a.Lines
	if a.job.Keyed {
		open, options.Borrow = input.Open, true
	}
	done, total := 0.0, float64(max(split.Size(), 1))
	mapPiece := func(files store.FileSystem, piece rpc.Split) error {
		in, err := open(files, piece, options)
		if err != nil {
			return err
		}
		defer in.Close()
		before, size := done, float64(piece.Size())
		a.Split, done = piece, done+size
		a.MeasureBy(func() float64 { return (before + size*in.Progress()) / total })
		return a.job.Map(&a.Task, in, out)
	}
	if a.job.Keyed && input.Combines {
		return mapPiece(a.files, split)
	}
	return format.EachPiece(a.files, split, mapPiece)
}

func (a *attempt) mapAndSort() (emitted int64, err error) {
	a.SortMemory = sortMemory(a.conf, a.Limits)
	a.limitHeap(a.Limits, a.SortMemory)
	if a.sorter == nil {
		options := a.sortOptions(a.SortMemory)
		if options.Codec, err = format.MapOutputCodec(a.conf); err != nil {
			return 0, err
		}
		if a.sorter, err = sorting.New(options); err != nil {
			return 0, err
		}
	}
	a.sorter.Begin(a.ScratchDir)
	if err := a.mapPieces(Sink{Sorter: a.sorter}); err != nil {
		return 0, err
	}
	index, stats, err := a.sorter.Finish(a.OutputPath)
	if err != nil {
		return 0, err
	}
	a.logf("sorted %d records, with %d spills", stats.Records, stats.Spills)
	a.result.Index = index
	a.countTally(stats.Tally)
	return stats.Records, nil
}

// sortOptions serve all the child's maps, so they reach the one that runs through c.
func (c *child) sortOptions(memory int) sorting.Options {
	options := sorting.Options{
		Memory:         memory,
		MergeWidth:     conf.MergeWidth.Get(c.conf),
		Partitions:     c.plan.Reduces,
		Partitioner:    sorting.ByHash(c.plan.Reduces),
		Combiner:       c.job.Combiner,
		CombineNumbers: c.job.CombineNumbers,
		Advanced:       func() { c.running.Beat() },
	}
	if len(c.plan.Boundaries) > 0 {
		options.Partitioner = sorting.ByRange(c.plan.Boundaries)
	}
	if c.job.Partitioner != nil {
		options.Partitioner = c.job.Partitioner(options.Partitioner)
	}
	if c.job.CombineBatch != nil {
		options.CombineBatch = func(partition int, batch iter.Seq2[string, string], put sorting.Put) error {
			return c.job.CombineBatch(c.running, partition, batch, put)
		}
	}
	return options
}
