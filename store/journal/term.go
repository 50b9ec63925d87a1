package journal

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/raft"
)

var errDeposed = errors.New("the leader's term is over")

// A Term is one spell of leadership. When it begins, the Machine has applied
// every entry that was ever committed.
type Term struct {
	number uint64
	raft   *raft.Raft
}

// Number returns the Raft term.
func (t *Term) Number() uint64 { return t.number }

// Append returns once this member's Machine has applied entry. After an error
// the entry may or may not take effect, so the Term must not be used again.
//
// An entry takes effect only if it is logged in the term that made it. So no
// other leader's entry can come between a decision and what it was based on.
func (t *Term) Append(ctx context.Context, entry []byte) error {
	var future raft.ApplyFuture
	err := await(ctx, func() raft.Future {
		future = t.raft.ApplyLog(raft.Log{Data: entry, Extensions: seal(t.number, entry)}, 0)
		return future
	})
	if err == nil {
		err, _ = future.Response().(error)
	}
	return err
}

// Verify asks a majority whether the term still lasts.
func (t *Term) Verify(ctx context.Context) error {
	err := await(ctx, t.raft.VerifyLeader)
	if err == nil && t.raft.CurrentTerm() != t.number {
		return errDeposed
	}
	return err
}

// Lead calls lead each time this member becomes the leader, with a context that
// ends when it no longer is. If lead returns sooner, as it should when an Append
// fails, it is called again with a new Term.
//
// Lead returns when ctx ends, or with an error when the Machine has failed.
func (j *Journal) Lead(ctx context.Context, lead func(context.Context, *Term)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(j.running, cancel)()

	// Any signal ends the term: two of true in a row hide a false between them.
	for leading := false; ctx.Err() == nil; {
		term, end := context.WithCancel(ctx)
		ended := make(chan struct{})
		go func(leading bool) {
			defer close(ended)
			for leading && term.Err() == nil {
				j.serve(term, lead)
			}
		}(leading)
		select {
		case leading = <-j.raft.LeaderCh():
		case <-ctx.Done():
		}
		end()
		<-ended
	}
	return context.Cause(j.running)
}

func (j *Journal) serve(ctx context.Context, lead func(context.Context, *Term)) {
	term := &Term{number: j.raft.CurrentTerm(), raft: j.raft}
	if err := await(ctx, func() raft.Future { return j.raft.Barrier(0) }); err != nil {
		pause(ctx) // the leadership is passing, and that may yet fail
	} else if j.raft.CurrentTerm() == term.number {
		ctx, end := context.WithCancel(ctx)
		var promoter sync.WaitGroup
		defer promoter.Wait()
		defer end()
		if j.network != nil {
			promoter.Go(func() { j.promote(ctx) })
		}
		lead(ctx, term)
	}
}
