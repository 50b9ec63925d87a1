package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	growthCopies = 10
	mostMemory   = 1e9
)

// growthTarget runs a job on its input, and on ten copies of it. A sort writes
// as much as it reads, so it is also allowed what the disk needs for that.
func growthTarget(w workload) target {
	return target{"growth-" + w.name, func(b bench, ctx context.Context, later func(func() error)) (comparison, error) {
		in, want, err := b.ready(w)
		if err != nil {
			return comparison{}, err
		}
		wantLarge, err := w.expected(in, growthCopies)
		if err != nil {
			return comparison{}, err
		}
		large := filepath.Join(b.scratch, "large")
		later(func() error { return os.RemoveAll(large) })
		c := comparison{
			promise:    "ten times the input takes at most 12 times as long beyond the disk's time, in under 1 GB of memory",
			mostMemory: mostMemory,
			sides: []side{
				{fmt.Sprint(growthCopies*b.megabytes, " MB"), 0, b.runExample(ctx, w, large, wantLarge)},
				{fmt.Sprint(b.megabytes, " MB"), 12, b.runExample(ctx, w, in, want)},
			},
		}
		if w.ordered {
			c.sides = append(c.sides, side{"a synced copy", 1, func(work string) (time.Duration, error) {
				return clock(exec.CommandContext(ctx, "sh", "-ec", `cat "$0"/* >copy; sync`, large), work)
			}})
		}
		return c, makeWhole(large, func(dir string) error { return multiply(in, dir) })
	}}
}

func multiply(from, to string) error {
	return eachFile(from, func(path string) (err error) {
		for i := 0; i < growthCopies && err == nil; i++ {
			name := fmt.Sprint(i, "-", filepath.Base(path))
			err = writeFile(filepath.Join(to, name), func(file io.Writer) error { return readInto(file, path) })
		}
		return err
	})
}
