package tasktracker

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// Memory is measured less often while that is costly.
	memoryInterval, costlyInterval = 250 * time.Millisecond, time.Second
	spillInterval                  = 500 * time.Millisecond
)

// watch holds a child to its limits for as long as it lives, busy or idle. Each
// watcher has a goroutine, since any disk may hang.
func (p *process) watch() {
	go p.watchMemory()
	go p.watchSpills()
}

func (p *process) watchMemory() {
	for pause := memoryInterval; rpc.Pause(p.ctx, pause) == nil; {
		bytes, costly := p.tree.Overrun()
		if bytes > 0 {
			p.overrun.Store(bytes)
			p.kill()
		}
		if pause = memoryInterval; costly {
			pause = costlyInterval
		}
	}
}

// watchSpills counts the growth of spills, merges and map output as progress.
// The task sees no record meanwhile, and so has nothing to report.
func (p *process) watchSpills() {
	var before int64
	for rpc.Pause(p.ctx, spillInterval) == nil {
		a := p.current.Load()
		if a == nil {
			continue
		}
		var size int64
		add := func(info fs.FileInfo, gone error) {
			if gone == nil && info.Mode().IsRegular() {
				size += info.Size()
			}
		}
		_ = p.job.account.Do(func() error { // if it fails, nothing is seen to grow
			add(os.Lstat(a.OutputPath))
			entries, err := os.ReadDir(a.ScratchDir)
			for _, entry := range entries {
				add(entry.Info())
			}
			return err
		})
		if size != before {
			before = size
			a.beat()
		}
	}
}

// fitsMemoryOf keeps what a child still holds from its earlier attempts from
// counting against a lower limit.
func (p *process) fitsMemoryOf(a *attempt) bool {
	limit := a.Limits.MemoryMB
	return p.memoryMB == nil || limit == 0 || *p.memoryMB != 0 && *p.memoryMB <= limit
}

func (p *process) limitMemory(a *attempt) error {
	if limit := a.Limits.MemoryMB; a.runsJobCode() {
		p.memoryMB = &limit
	}
	if err := p.tree.LimitMemory(int64(a.Limits.MemoryMB) << 20); err != nil {
		return fmt.Errorf("cannot limit the task's memory: %w", err)
	}
	return nil
}

// explainOverrun is empty unless the child, which is gone, died of its memory.
func (p *process) explainOverrun(a *attempt) string {
	usage := fmt.Sprintf("held %d MiB of memory,", (p.overrun.Load()+1<<20-1)>>20)
	if peak := p.tree.KilledAt(); peak > 0 {
		usage = fmt.Sprintf("held %d MiB of memory and asked for more,", peak>>20)
	} else if p.overrun.Load() == 0 {
		return ""
	}
	advice := ""
	if kind := a.Attempt.Task.Kind; a.runsJobCode() {
		advice = "; raise " + [...]string{rpc.MapTask: conf.MapMemory.Name, rpc.ReduceTask: conf.ReduceMemory.Name}[kind]
	}
	return fmt.Sprintf("the task's processes together %s over the limit of %d MiB%s", usage, a.Limits.MemoryMB, advice)
}
