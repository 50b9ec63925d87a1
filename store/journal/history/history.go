// Package history keeps retired jobs in a bbolt file.
//
// The history is replicated state. Each JobTracker fills its own from the Raft
// log, and Raft's snapshots carry it.
package history

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hashicorp/go-msgpack/v2/codec"
	"go.etcd.io/bbolt"

	"howdah/rpc"
	"howdah/store/journal/boltfile"
)

// The buckets. Numbers in keys are big-endian, so that keys sort as they do.
var (
	// jobsBucket maps a job's id to its record.
	jobsBucket = []byte("jobs")
	// detailsBucket maps it to its Details, which few callers want.
	detailsBucket = []byte("details")
	// orderBucket maps consecutive numbers to ids, in the order of retirement.
	orderBucket = []byte("order")
	// metaBucket has, under indexKey, the last log entry that the file reflects.
	metaBucket = []byte("meta")
	indexKey   = []byte("index")

	buckets = [][]byte{jobsBucket, detailsBucket, orderBucket, metaBucket}
)

// A History is a file of retired jobs. It is safe for concurrent use.
type History struct{ db *bbolt.DB }

// Open opens a history, or makes an empty one.
func Open(path string) (*History, error) {
	if err := boltfile.Check(path); err != nil {
		return nil, err
	}
	return open(path, boltfile.Options())
}

// OpenScratch makes a history that need not outlive the process.
func OpenScratch(path string) (*History, error) {
	return open(path, &bbolt.Options{NoSync: true, NoGrowSync: true, Timeout: boltfile.Options().Timeout, OpenFile: openScratchFile})
}

func open(path string, options *bbolt.Options) (*History, error) {
	db, err := bbolt.Open(path, boltfile.Mode, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	if err := db.Update(makeBuckets); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot write to %s: %w", path, err)
	}
	return &History{db}, nil
}

func makeBuckets(tx *bbolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return nil
}

// Close waits for snapshots to be released, and closes the file.
func (h *History) Close() error { return h.db.Close() }

// Retire adds the jobs that a log entry retired, and then drops the earliest to
// retire until at most keep are left. It does nothing for an entry that it has
// seen, since the log is replayed after a restart.
func (h *History) Retire(index uint64, records []Record, keep int) error {
	if seen, err := h.reflects(index); seen || err != nil {
		return err // even a write that changes nothing would sync the file
	}
	return h.db.Update(func(tx *bbolt.Tx) error {
		jobs, details, order, meta := tx.Bucket(jobsBucket), tx.Bucket(detailsBucket), tx.Bucket(orderBucket), tx.Bucket(metaBucket)
		lastKey, _ := order.Cursor().Last()
		last := numberIn(lastKey)
		for _, record := range records {
			last++
			id := jobKey(record.Status.ID)
			if err := errors.Join(jobs.Put(id, record.encodeReport()), details.Put(id, record.encodeDetails()), order.Put(numberKey(last), id)); err != nil {
				return err
			}
		}
		for key, id := order.Cursor().First(); key != nil && numberIn(key)+uint64(keep) <= last; key, id = order.Cursor().First() {
			if err := errors.Join(jobs.Delete(id), details.Delete(id), order.Delete(key)); err != nil {
				return err
			}
		}
		return meta.Put(indexKey, numberKey(index))
	})
}

func (h *History) reflects(index uint64) (seen bool, err error) {
	err = h.db.View(func(tx *bbolt.Tx) error {
		seen = index <= numberIn(tx.Bucket(metaBucket).Get(indexKey))
		return nil
	})
	return seen, err
}

// Job returns a retired job, if the history has it.
func (h *History) Job(id rpc.JobID) (report rpc.JobReport, found bool, err error) {
	found, err = h.lookUp(jobsBucket, id, func(decoder *codec.Decoder) error {
		return errors.Join(decodeStatus(decoder, &report.Status), decoder.Decode(&report.Counters), decoder.Decode(&report.Failures))
	})
	return report, found, err
}

// Details returns the rest of a retired job, if the history has it.
func (h *History) Details(id rpc.JobID) (details Details, found bool, err error) {
	found, err = h.lookUp(detailsBucket, id, func(decoder *codec.Decoder) error { return decoder.Decode(&details) })
	return details, found, err
}

// lookUp decodes what a bucket has of a job, if anything.
func (h *History) lookUp(bucket []byte, id rpc.JobID, decode func(*codec.Decoder) error) (found bool, err error) {
	err = h.db.View(func(tx *bbolt.Tx) error {
		value := tx.Bucket(bucket).Get(jobKey(id))
		if found = value != nil; !found {
			return nil
		}
		return h.unseal(value, decode)
	})
	return found, err
}

// Jobs returns every retired job, in the order of their ids.
func (h *History) Jobs() (all []rpc.JobStatus, err error) {
	err = h.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(jobsBucket).ForEach(func(_, record []byte) error {
			all = append(all, rpc.JobStatus{})
			return h.unseal(record, func(decoder *codec.Decoder) error { return decodeStatus(decoder, &all[len(all)-1]) })
		})
	})
	return all, err
}

func jobKey(id rpc.JobID) []byte {
	return binary.BigEndian.AppendUint64(numberKey(uint64(id.Stamp)), uint64(id.Number))
}

func numberKey(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// numberIn takes a missing key or value for 0.
func numberIn(key []byte) uint64 {
	if key == nil {
		return 0
	}
	return binary.BigEndian.Uint64(key)
}
