package history

import (
	"errors"
	"io"

	"github.com/hashicorp/go-msgpack/v2/codec"
	"go.etcd.io/bbolt"
)

// A Snapshot is a history as it was, whatever is retired later.
type Snapshot struct{ tx *bbolt.Tx }

// A pair is one key and its value in a saved snapshot. Each bucket is a run of
// them, which ends with one that has no key.
type pair struct{ Key, Value []byte }

// Snapshot freezes the history, without copying it.
func (h *History) Snapshot() (*Snapshot, error) {
	tx, err := h.db.Begin(false)
	if err != nil {
		return nil, err
	}
	return &Snapshot{tx}, nil
}

// Save writes what Restore reads.
func (s *Snapshot) Save(to io.Writer) error {
	encoder := codec.NewEncoder(to, msgpack)
	for _, name := range buckets {
		err := s.tx.Bucket(name).ForEach(func(key, value []byte) error { return encoder.Encode(pair{key, value}) })
		if err != nil {
			return err
		}
		if err := encoder.Encode(pair{}); err != nil {
			return err
		}
	}
	return nil
}

// Release ends the snapshot.
func (s *Snapshot) Release() {
	_ = s.tx.Rollback() // which fails only if it was released before
}

// Restore replaces the whole history with a saved Snapshot, or changes nothing.
func (h *History) Restore(from io.Reader) error {
	decoder := codec.NewDecoder(from, msgpack)
	return h.db.Update(func(tx *bbolt.Tx) error {
		for _, name := range buckets {
			if err := errors.Join(tx.DeleteBucket(name), makeBuckets(tx)); err != nil {
				return err
			}
			if err := fill(tx.Bucket(name), decoder); err != nil {
				return err
			}
		}
		return nil
	})
}

func fill(bucket *bbolt.Bucket, decoder *codec.Decoder) error {
	for {
		var p pair
		if err := decoder.Decode(&p); err != nil || len(p.Key) == 0 {
			return err
		}
		if err := bucket.Put(p.Key, p.Value); err != nil {
			return err
		}
	}
}
