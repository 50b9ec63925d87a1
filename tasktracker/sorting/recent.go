package sorting

import (
	"math/bits"

	"howdah/tasktracker/segment"
)

// recent is the front of a table. It has the short key that last came with each
// hash, and that key's value since then. It is small enough for a core's own
// cache, and most values of the commonest keys get no further.
type recent struct {
	entries [1 << recentBits]entry // a free one is zero
	// batch has the last keys to come, which are yet to be looked up at their places.
	batch  [batchSize]entry
	places [batchSize]uint16
	count  uint // of all that have come
}

const recentBits = 14

// adder returns the function that takes a record, and does not keep its key. A method
// would cost its callers one more call for each, and nothing is inlined into the
// closure of a function that is itself inlined.
//
//go:noinline
func (t *table) adder() func(key string, value uint64) {
	return func(key string, value uint64) {
		if len(key) > segment.HeadSize {
			t.addLong(key, value)
			return
		}
		r, head := &t.recent, segment.HeadOf(key)
		i := r.count % batchSize
		r.batch[i], r.places[i] = entry{head, value}, uint16((head.High^head.Low)*golden>>(64-recentBits))
		if r.count++; i == batchSize-1 {
			t.foldRecent(batchSize)
		}
	}
}

func (r *recent) at(i int) *entry { return &r.entries[r.places[i%batchSize]%(1<<recentBits)] }

// foldRecent folds the values of the keys that it has, and then makes room for the
// others. Which are which is unpredictable, so that is found without a branch.
func (t *table) foldRecent(count int) {
	r, found := &t.recent, uint64(0)
	for i := count - 1; i >= 0; i-- {
		a, b := &r.at(i).key, &r.batch[i].key
		_, same := bits.Sub64(a.High^b.High|(a.Low^b.Low), 1, 0)
		found = 2*found + same
	}
	for left := found; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left) % batchSize
		e := r.at(i)
		e.body = t.combine(e.body, r.batch[i].body)
	}
	for left := (1<<count - 1) &^ found; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left) % batchSize
		e := r.at(i)
		if t.pending[t.waiting], *e = *e, r.batch[i]; t.pending[t.waiting].key.Low != 0 {
			t.queued()
		}
	}
}

// emptyRecent passes on all that is in the front.
func (t *table) emptyRecent() {
	r := &t.recent
	t.foldRecent(int(r.count % batchSize))
	for i := range r.entries {
		if e := &r.entries[i]; e.key.Low != 0 {
			t.pending[t.waiting], *e = *e, entry{}
			t.queued()
		}
	}
	t.taken, r.count = t.taken+int64(r.count), 0
}
