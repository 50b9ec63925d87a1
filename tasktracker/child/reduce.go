package child

import (
	"context"
	"errors"
	"time"

	"howdah/conf"
	"howdah/rpc"
	"howdah/tasktracker/segment"
)

func (a *attempt) runReduce(ctx context.Context) error {
	if a.sorter != nil {
		a.sorter.Free()
		a.sorter = nil
	}
	segments, sources, err := a.awaitShuffle(ctx)
	if err != nil {
		return err
	}
	shuffled := time.Now()
	err = a.reduce(segments, sources)
	if err == nil {
		a.CountOwn(rpc.FrameworkGroup, rpc.MergeTime, a.merged.Sub(shuffled).Milliseconds())
		a.CountOwn(rpc.FrameworkGroup, rpc.ReduceTime, time.Since(a.merged).Milliseconds())
	}
	return err
}

func (a *attempt) reduce(segments []rpc.Segment, sources map[rpc.Segment]rpc.AttemptID) error {
	a.logf("merging %d segments", len(segments))

	tally := segment.Tally{Advanced: a.Beat}
	passes := segment.Passes{Width: conf.MergeWidth.Get(a.conf), ScratchDir: a.ScratchDir, Combiner: a.job.Combiner, Tally: &tally}
	emitted, err := a.writePart(func(out Sink) error {
		return passes.Merge(segments, func(in *segment.Merger) error {
			a.merged = time.Now()
			a.MeasureBy(func() float64 { return rpc.ShuffleShare + (1-rpc.ShuffleShare)*in.Progress() })
			return a.job.Reduce(&a.Task, in, out)
		})
	})
	if corrupt, ok := errors.AsType[*segment.CorruptError](err); ok {
		if source, fromMap := sources[corrupt.Segment]; fromMap {
			a.result.LostOutputs = []rpc.AttemptID{source}
		}
	}
	a.CountOwn(rpc.FrameworkGroup, ReduceOutputRecords, emitted)
	a.countTally(tally)
	if err == nil {
		a.noteLoad()
	}
	return err
}

// awaitShuffle returns the reduce's input, and which map wrote each segment.
func (a *attempt) awaitShuffle(ctx context.Context) ([]rpc.Segment, map[rpc.Segment]rpc.AttemptID, error) {
	var segments []rpc.Segment
	sources := map[rpc.Segment]rpc.AttemptID{}
	var bytes int64
	for {
		page, err := rpc.GetReduceInput.Call(ctx, a.tracker, rpc.Empty{})
		if err != nil {
			return nil, nil, err
		}
		if len(page) == 0 {
			break
		}
		for _, s := range page {
			segments = append(segments, s.Segment)
			sources[s.Segment] = s.Source
			bytes += s.Length
		}
	}
	a.MeasureBy(func() float64 { return rpc.ShuffleShare })
	a.CountOwn(rpc.FrameworkGroup, "Reduce shuffle bytes", bytes)
	a.CountOwn(rpc.FrameworkGroup, "Shuffled Maps ", int64(a.Maps))
	return segments, sources, nil
}
