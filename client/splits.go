package client

import (
	"fmt"
	"math"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// Below these sizes, one more task costs more time than it saves.
	leastMapInput    = 4 << 20
	leastReduceInput = 16 << 20
	// splitSlack lets a file be this much of a split longer, and need no more.
	splitSlack = 0.1
)

// CutSplits divides each file evenly into splits.
func CutSplits(input []InputFile, c *conf.Config, mapSlots int) ([]rpc.Split, error) {
	var total int64
	for _, file := range input {
		total += file.Version.Size
	}
	size := splitSize(total, c, mapSlots)

	var splits []rpc.Split
	for _, file := range input {
		count := max(int64(math.Ceil(float64(file.Version.Size)/float64(size)-splitSlack)), 1)
		if int64(len(splits))+count > conf.MaxMaps {
			return nil, fmt.Errorf("the input makes more than %d maps; raise %s, or join small files", conf.MaxMaps, conf.MaxSplitSize.Name)
		}
		step := divideUp(file.Version.Size, count)
		for start := int64(0); start < file.Version.Size || start == 0; start += max(step, 1) {
			splits = append(splits, rpc.Split{Path: file.Path, Version: file.Version, Start: start, Length: min(step, file.Version.Size-start)})
		}
	}
	return splits, nil
}

func splitSize(total int64, c *conf.Config, mapSlots int) int64 {
	least, most := int64(conf.MinSplitSize.Get(c)), int64(conf.MaxSplitSize.Get(c))
	var goal int64
	if maps := conf.Maps.Get(c); maps > 0 {
		goal = divideUp(total, int64(maps))
	} else {
		// Whole waves of maps leave no slot idle at the end.
		slots := int64(max(mapSlots, 1))
		waves := max(divideUp(divideUp(total, most), slots), 1)
		goal = max(divideUp(total, waves*slots), leastMapInput)
	}
	return max(least, min(goal, most), 1)
}

// CountReduces returns the configured number of reducers or, by default, as
// many as can run at once and have enough to do.
func CountReduces(splits []rpc.Split, c *conf.Config, reduceSlots int) int {
	if reduces := conf.Reduces.Get(c); reduces >= 0 {
		return reduces
	}
	var total int64
	for _, split := range splits {
		total += split.Length
	}
	return max(min(int(divideUp(total, leastReduceInput)), reduceSlots, conf.MaxReduces), 1)
}

func divideUp(a, b int64) int64 { return a/b + min(a%b, 1) }
