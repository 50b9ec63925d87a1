package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"howdah/jobtracker/state"
	"howdah/rpc"
)

const attemptsPerPage = 100

// withAttempts lends a job's attempts, each of them once. The leader only hands its
// bytes over, so the work of reading them is done here.
func (r request) withAttempts(id rpc.JobID, use func(all []rpc.AttemptStatus, clipped bool) error) error {
	select {
	case r.readers <- struct{}{}:
		defer func() { <-r.readers }()
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
	page, err := rpc.ListAttempts.Call(r.ctx, r.leader, rpc.AttemptQuery{Job: id, Packed: true})
	if err != nil {
		return err
	}
	all := make([]rpc.AttemptStatus, 0, page.PackedCount+len(page.Running))
	for _, a := range (state.Ledger{Count: page.PackedCount, Rows: page.Packed}).All(id) {
		all = append(all, a)
	}
	return use(append(foldRevoked(all), page.Running...), page.PackedCount == rpc.MaxListedAttempts)
}

// foldRevoked makes one of the two entries of an attempt that won and was then given
// up. It has the times of the first, and the state of the second.
func foldRevoked(ended []rpc.AttemptStatus) []rpc.AttemptStatus {
	lost := map[rpc.AttemptID]*rpc.AttemptStatus{}
	for i := len(ended) - 1; i >= 0; i-- {
		if a := &ended[i]; a.State != rpc.AttemptSucceeded {
			lost[a.ID] = a
		} else if later := lost[a.ID]; later != nil {
			a.State, a.Status, *later = later.State, later.Status, rpc.AttemptStatus{}
		}
	}
	return slices.DeleteFunc(ended, func(a rpc.AttemptStatus) bool { return !a.State.Finished() })
}

type attempt struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	State    string    `json:"state"`
	Tracker  string    `json:"tracker"`
	Backup   bool      `json:"backup,omitempty"`
	Locality string    `json:"locality,omitempty"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
	Elapsed  millis    `json:"elapsedMs"`
	Progress float64   `json:"progress"`
	Status   string    `json:"status,omitempty"`
	Reduce   *phases   `json:"reduce,omitempty"`
}

// Short is the part of the id that differs within a job.
func (a attempt) Short() string { return shortID(a.ID) }

func shortID(attempt string) string { return strings.SplitN(attempt, "_", 4)[3] }

// phases describes a reduce that succeeded.
type phases struct {
	Shuffle      millis `json:"shuffleMs"`
	Merge        millis `json:"mergeMs"`
	Reduce       millis `json:"reduceMs"`
	InputBytes   int64  `json:"inputBytes"`
	InputRecords int64  `json:"inputRecords"`
}

// phasesOf fits the times that a task measured within those that the leader saw.
func phasesOf(a *rpc.AttemptStatus) *phases {
	if a.Reduce == nil {
		return nil
	}
	p, whole := &phases{InputBytes: a.Reduce.InputBytes, InputRecords: a.Reduce.InputRecords}, between(a.Started, a.Finished)
	p.Reduce = min(millis(a.Reduce.Reducing.Milliseconds()), whole)
	p.Merge = min(millis(a.Reduce.Merging.Milliseconds()), whole-p.Reduce)
	p.Shuffle = whole - p.Reduce - p.Merge
	return p
}

func attemptOf(a *rpc.AttemptStatus) attempt {
	shown := attempt{
		ID: a.ID.String(), Kind: a.ID.Task.Kind.String(), State: stateOf(a), Tracker: a.Tracker, Backup: a.Backup, Locality: a.Locality,
		Started: a.Started, Finished: a.Finished, Elapsed: elapsed(a), Progress: a.Progress, Status: a.Status, Reduce: phasesOf(a),
	}
	if a.State == rpc.AttemptSucceeded {
		shown.Progress = 1
	}
	return shown
}

func elapsed(a *rpc.AttemptStatus) millis { return between(a.Started, orNow(a.Finished)) }

func stateOf(a *rpc.AttemptStatus) string {
	return [...]string{"running", "running", "succeeded", "failed", "killed"}[a.State]
}

type attemptsView struct {
	aboutJob
	Attempts []attempt `json:"attempts"`
	Pager    pager     `json:"paging"`
	Clipped  bool      `json:"clipped,omitempty"`

	Search, Tracker, Kind, State, Order string `json:"-"`
}

func viewAttempts(r request) (view, error) {
	about, err := r.aboutJob()
	v := attemptsView{aboutJob: about, Search: r.FormValue("q"), Tracker: r.FormValue("tracker")}
	var kindErr, stateErr, orderErr error
	v.Kind, kindErr = r.choice("kind", "map", "reduce", "setup", "cleanup")
	v.State, stateErr = r.choice("state", "running", "succeeded", "failed", "killed")
	v.Order, orderErr = r.choice("order", "longest", "latest")
	if err := cmp.Or(err, kindErr, stateErr, orderErr); err != nil {
		return nil, err
	}
	err = r.withAttempts(about.report.Status.ID, func(all []rpc.AttemptStatus, clipped bool) (err error) {
		chosen := v.choose(all, r.search())
		chosen, v.Pager, err = paged(r, chosen, attemptsPerPage)
		v.Attempts, v.Clipped = converted(chosen, attemptOf), clipped
		return err
	})
	return v, err
}

func (v attemptsView) choose(all []rpc.AttemptStatus, search search) (chosen []*rpc.AttemptStatus) {
	allows := func(wanted, got string) bool { return wanted == "" || wanted == got }
	for i := range all {
		a := &all[i]
		if allows(v.Kind, a.ID.Task.Kind.String()) && allows(v.State, stateOf(a)) && allows(v.Tracker, a.Tracker) &&
			(len(search) == 0 || search.finds(a.ID.String(), a.Tracker, a.Locality, a.Status)) {
			chosen = append(chosen, a)
		}
	}
	slices.SortFunc(chosen, func(a, b *rpc.AttemptStatus) int {
		first := 0
		switch v.Order {
		case "longest":
			first = cmp.Compare(elapsed(b), elapsed(a))
		case "latest":
			first = b.Started.Compare(a.Started)
		}
		return cmp.Or(first, a.ID.Compare(b.ID))
	})
	return chosen
}
