package jobtracker

import (
	"fmt"
	"io"
	"sync"

	"howdah/jobtracker/state"
	"howdah/rpc"
	"howdah/store/journal"
	"howdah/store/journal/history"
)

// A replica is this JobTracker's copy of what the log has built: the live state
// in memory, and the retired jobs on disk. It is the journal.Machine.
type replica struct {
	history *history.History
	decoder state.Decoder // Apply's own
	// learn hears of the revocations when they change.
	learn func(rpc.Revocations)

	mu    sync.Mutex
	state *state.State
}

func newReplica(retired *history.History, learn func(rpc.Revocations)) *replica {
	return &replica{history: retired, learn: learn, state: state.New()}
}

func (r *replica) clone() *state.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.Clone()
}

func (r *replica) Apply(index uint64, entry []byte) error {
	commands, err := r.decoder.Decode(entry)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var retired []history.Record
	retained := r.state.RetainedJobs
	for _, command := range commands {
		effects, err := r.state.Apply(command)
		if err != nil {
			// The leader logs only what its draft accepted, from this same state.
			return fmt.Errorf("this replica differs from the leader's: it rejects a %T: %w", command, err)
		}
		if effects.Revoked {
			r.learn(r.state.Revoked)
		}
		if job := effects.Retired; job != nil {
			retired = append(retired, history.Record{
				JobReport: job.JobReport,
				Details:   history.Details{Conf: job.Conf, Attempts: job.Ended.Count, Ledger: job.Ended.Rows},
			})
		}
	}
	if len(retired) == 0 && r.state.RetainedJobs >= retained {
		return nil
	}
	return r.history.Retire(index, retired, r.state.RetainedJobs)
}

// A snapshot is saved as the state, and then the history.
type snapshot struct {
	state   *state.State
	history *history.Snapshot
}

func (r *replica) Snapshot() (journal.Snapshot, error) {
	r.mu.Lock() // a backup is taken while entries are applied
	defer r.mu.Unlock()
	retired, err := r.history.Snapshot()
	if err != nil {
		return nil, err
	}
	return snapshot{r.state.Clone(), retired}, nil
}

func (s snapshot) Save(to io.Writer) error {
	if err := s.state.Save(to); err != nil {
		return err
	}
	return s.history.Save(to)
}

func (s snapshot) Release() { s.history.Release() }

func (r *replica) Restore(from io.Reader) error {
	restored, err := state.Load(from)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = restored
	r.learn(restored.Revoked)
	return r.history.Restore(from)
}
