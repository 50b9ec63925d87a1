package web

import (
	"cmp"
	"slices"
	"time"

	"howdah/rpc"
)

const jobsPerPage = 50

type job struct {
	ID             string    `json:"id"`
	Name           string    `json:"name"`
	User           string    `json:"user"`
	Queue          string    `json:"queue"`
	Priority       string    `json:"priority"`
	State          string    `json:"state"`
	Submitted      time.Time `json:"submitted"`
	Finished       time.Time `json:"finished,omitzero"`
	Elapsed        millis    `json:"elapsedMs"`
	Maps           int       `json:"maps"`
	Reduces        int       `json:"reduces"`
	MapProgress    float64   `json:"mapProgress"`
	ReduceProgress float64   `json:"reduceProgress"`
	Output         string    `json:"output,omitempty"`
	Waiting        string    `json:"waiting,omitempty"`
	Stuck          bool      `json:"stuck,omitempty"`
	Failure        string    `json:"failure,omitempty"`
	// Hidden says that the user may not view the job, so some of this is left out.
	Hidden bool `json:"hidden,omitempty"`
}

func jobOf(s rpc.JobStatus) job {
	return job{
		ID: s.ID.String(), Name: s.Name, User: s.User, Queue: s.Queue, Priority: s.Priority.String(), State: s.State.String(),
		Submitted: s.Submitted, Finished: s.Finished, Elapsed: between(s.Submitted, orNow(s.Finished)),
		Maps: s.Maps, Reduces: s.Reduces, MapProgress: s.MapProgress, ReduceProgress: s.ReduceProgress,
		Output: s.Output, Waiting: s.Waiting, Stuck: s.Stuck, Failure: s.Failure, Hidden: s.Hidden,
	}
}

func orNow(end time.Time) time.Time {
	if end.IsZero() {
		return time.Now()
	}
	return end
}

type jobsView struct {
	Jobs   []job  `json:"jobs"`
	Pager  pager  `json:"paging"`
	Search string `json:"-"`
	State  string `json:"-"`
}

// Live is false for the later pages, whose rows would slide under the reader.
func (v jobsView) Live() bool { return v.Pager.Page == 1 }

// viewJobs lists the jobs that run and then the others, the newest first.
func viewJobs(r request) (_ view, err error) {
	v := jobsView{Search: r.FormValue("q")}
	if v.State, err = r.choice("state", "running", "succeeded", "failed", "killed"); err != nil {
		return nil, err
	}
	all, err := rpc.ListJobs.Call(r.ctx, r.leader, rpc.JobFilter{All: v.State != "running"})
	if err != nil {
		return nil, err
	}
	search := r.search()
	all = slices.DeleteFunc(all, func(s rpc.JobStatus) bool {
		return v.State != "" && v.State != stageOf(s.State) || !search.finds(s.ID.String(), s.Name, s.User, s.Queue)
	})
	slices.SortFunc(all, func(a, b rpc.JobStatus) int {
		return cmp.Or(compareFlags(a.State.Finished(), b.State.Finished()), b.ID.Compare(a.ID))
	})
	all, v.Pager, err = paged(r, all, jobsPerPage)
	v.Jobs = converted(all, jobOf)
	return v, err
}

func stageOf(state rpc.JobState) string {
	return [...]string{rpc.JobPrep: "running", rpc.JobRunning: "running", rpc.JobSucceeded: "succeeded", rpc.JobFailed: "failed", rpc.JobKilled: "killed"}[state]
}

// compareFlags puts false first.
func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
