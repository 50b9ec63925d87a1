package segment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"howdah/rpc"
)

// Passes merges any number of segments with no more than Width open at once, or
// fewer if the process is short of descriptors.
type Passes struct {
	Width      int
	ScratchDir string
	Combiner   Combiner // applied in each pass but the last; may be nil
	Tally      *Tally

	made  int
	owned map[string]bool // the files of earlier passes that still exist
}

// widest leaves room for a second merge, of the task's output, and for its other files.
var widest = sync.OnceValue(func() int {
	descriptors := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &descriptors) // fails only on a bad argument
	return int(min(max(descriptors.Cur/3, 2), math.MaxInt32))
})

// Merge has consume read the segments' records in order.
func (p *Passes) Merge(segments []rpc.Segment, consume func(*Merger) error) error {
	segments = slices.DeleteFunc(slices.Clone(segments), func(s rpc.Segment) bool { return s.Length == 0 })
	p.Width = min(p.Width, widest())
	for len(segments) > p.Width {
		var err error
		if segments, err = p.narrow(segments); err != nil {
			return err
		}
	}
	return p.mergeOnce(segments, consume)
}

// MergeInto adds the segments' records to w.
func (p *Passes) MergeInto(w *Writer, segments []rpc.Segment) error {
	return p.Merge(segments, func(m *Merger) error {
		if w.combiner == nil {
			m.Lend()
		}
		for ; m.Valid(); m.Advance() {
			w.Add(m.Key(), m.Value())
		}
		return nil
	})
}

// narrow makes one pass. It merges only neighbours, which keeps equal keys in
// order, and stops as soon as what is left fits the last pass.
func (p *Passes) narrow(segments []rpc.Segment) ([]rpc.Segment, error) {
	var merged []rpc.Segment
	for {
		excess := len(merged) + len(segments) - p.Width
		n := min(p.Width, excess+1, len(segments))
		if n < 2 {
			return append(merged, segments...), nil
		}
		one, err := p.mergeToFile(segments[:n])
		if err != nil {
			return nil, err
		}
		merged, segments = append(merged, one), segments[n:]
	}
}

func (p *Passes) mergeToFile(segments []rpc.Segment) (rpc.Segment, error) {
	p.made++
	path := filepath.Join(p.ScratchDir, fmt.Sprintf("merge-%d", p.made))
	w, err := Create(path, p.Combiner, p.Tally)
	if err != nil {
		return rpc.Segment{}, err
	}
	if p.owned == nil {
		p.owned = map[string]bool{}
	}
	p.owned[path] = true
	err = p.MergeInto(w, segments)
	merged := rpc.Segment{Path: path, Extent: w.EndSegment()}
	return merged, errors.Join(err, w.Close())
}

func (p *Passes) mergeOnce(segments []rpc.Segment, consume func(*Merger) error) error {
	m, err := openMerger(segments)
	if err != nil {
		return err
	}
	defer m.Close()
	// A failed read cuts a key's values short, and may be why consume failed.
	err = consume(m)
	if err = cmp.Or(m.Err(), err); err != nil {
		return err
	}
	for _, s := range segments {
		if p.owned[s.Path] {
			delete(p.owned, s.Path)
			if err := os.Remove(s.Path); err != nil {
				return err
			}
		}
	}
	return nil
}
