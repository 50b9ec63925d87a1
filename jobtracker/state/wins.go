package state

import (
	"encoding/binary"
	"slices"
)

// winPageSize is small enough that no page takes long to grow.
const winPageSize = 64 << 10

// A Win is what a task keeps of its winning attempt.
type Win struct {
	Tracker  string
	Digest   uint64
	Counters PackedCounters
}

// Wins has a job's Wins, packed into pages. It only grows. So a million tasks give
// the garbage collector nothing to follow, and a snapshot little to copy.
type Wins [][]byte

// add returns the win's position.
func (w *Wins) add(win Win) uint64 {
	if len(*w) == 0 {
		*w = append(*w, nil)
	} else if len((*w)[len(*w)-1]) >= winPageSize {
		*w = append(*w, make([]byte, 0, winPageSize+winPageSize/8)) // the last win runs over
	}
	last := len(*w) - 1
	page := (*w)[last]
	position := uint64(last*winPageSize + len(page))
	page = binary.AppendVarint(page, int64(win.Digest))
	page = append(binary.AppendVarint(page, int64(len(win.Tracker))), win.Tracker...)
	(*w)[last] = append(binary.AppendVarint(page, int64(len(win.Counters))), win.Counters...)
	return position
}

func (w Wins) at(position uint64) Win {
	packed := varints(w[position/winPageSize][position%winPageSize:])
	return Win{Digest: uint64(packed.next()), Tracker: string(packed.bytes()), Counters: PackedCounters(packed.bytes())}
}

func (w Wins) clone() Wins {
	clone := slices.Clone(w)
	if last := len(w) - 1; last >= 0 {
		clone[last] = slices.Clip(w[last])
	}
	return clone
}

// winOf describes the latest winning attempt of a task that HasWon.
func (j *Job) winOf(task *Task) Win { return j.Wins.at(task.Win) }
