package web

import (
	"cmp"
	"maps"
	"slices"

	"howdah/rpc"
)

const (
	trackersPerPage = 100
	// jobsOnFront is how many running jobs the cluster's page lists.
	jobsOnFront = 10
)

type clusterView struct {
	Leader      string                 `json:"leader"`
	Term        uint64                 `json:"term"`
	JobTrackers []rpc.JobTrackerStatus `json:"jobtrackers"`
	Queues      []queue                `json:"queues"`
	LiveJobs    int                    `json:"liveJobs"`
	Jobs        []job                  `json:"jobs"` // the first few of them
	capacity
	// Racks has those of the trackers on this page, and sums up all that each has.
	Racks  []*rack `json:"racks"`
	Pager  pager   `json:"paging"`
	Search string  `json:"-"`
}

func (clusterView) Live() bool { return true }

type queue struct {
	Name    string `json:"name"`
	Stopped bool   `json:"stopped"`
	Info    string `json:"info"`
}

// capacity sums up some trackers.
type capacity struct {
	Trackers int   `json:"trackers"`
	Active   int   `json:"activeTrackers"`
	Maps     slots `json:"mapSlots"`
	Reduces  slots `json:"reduceSlots"`
}

// Troubled counts the trackers that take no work.
func (c capacity) Troubled() int { return c.Trackers - c.Active }

func (c *capacity) add(t tracker) {
	c.Trackers++
	if t.State == "active" {
		c.Active++
	}
	c.Maps = slots{c.Maps.Busy + t.Maps.Busy, c.Maps.Total + t.Maps.Total}
	c.Reduces = slots{c.Reduces.Busy + t.Reduces.Busy, c.Reduces.Total + t.Reduces.Total}
}

type slots struct {
	Busy  int `json:"busy"`
	Total int `json:"total"`
}

type rack struct {
	Name string `json:"name"` // empty for the trackers that are down
	capacity
	Members []tracker `json:"tasktrackers"`
}

type tracker struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	State   string `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Maps    slots  `json:"mapSlots"`
	Reduces slots  `json:"reduceSlots"`
	rack    string
}

func viewCluster(r request) (view, error) {
	status, err := rpc.GetCluster.Call(r.ctx, r.leader, rpc.Empty{})
	if err != nil {
		return nil, err
	}
	queues, err := rpc.ListQueues.Call(r.ctx, r.leader, rpc.Empty{})
	if err != nil {
		return nil, err
	}
	jobs, err := rpc.ListJobs.Call(r.ctx, r.leader, rpc.JobFilter{})
	if err != nil {
		return nil, err
	}
	v := clusterView{
		Leader: status.Leader, Term: status.Term, JobTrackers: status.JobTrackers, Search: r.FormValue("q"),
		LiveJobs: len(jobs), Jobs: converted(jobs[:min(len(jobs), jobsOnFront)], jobOf),
		Queues: converted(queues, func(q rpc.QueueStatus) queue { return queue{q.Name, q.Stopped, q.Info} }),
	}
	err = v.list(r, r.trackers(status))
	return v, err
}

// trackers adds those that are down to those that the leader knows, rack by rack.
func (r request) trackers(status rpc.ClusterStatus) []tracker {
	byName := map[string]tracker{}
	workers, _ := r.Workers() // a JobTracker's host need not have the list
	for _, worker := range workers {
		byName[worker.Name] = tracker{Name: worker.Name, Address: worker.Address, State: "down"}
	}
	for _, t := range status.TaskTrackers {
		state, reason := t.State()
		byName[t.Name] = tracker{
			Name: t.Name, Address: t.Address, State: state, Reason: reason, rack: t.Rack,
			Maps: slots{t.RunningMaps, t.MapSlots}, Reduces: slots{t.RunningReduces, t.ReduceSlots},
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b tracker) int {
		return cmp.Or(cmp.Compare(a.rack, b.rack), compareNames(a.Name, b.Name))
	})
}

// compareNames puts tasktracker-9 before tasktracker-10.
func compareNames(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

func (v *clusterView) list(r request, all []tracker) (err error) {
	racks := map[string]*rack{}
	for _, t := range all {
		if racks[t.rack] == nil {
			racks[t.rack] = &rack{Name: t.rack}
		}
		racks[t.rack].add(t)
		v.add(t)
	}
	search := r.search()
	all = slices.DeleteFunc(all, func(t tracker) bool { return !search.finds(t.Name, t.Address, t.State, t.rack) })
	all, v.Pager, err = paged(r, all, trackersPerPage)
	v.Racks = []*rack{}
	for _, t := range all {
		home := racks[t.rack]
		if home.Members = append(home.Members, t); len(home.Members) == 1 {
			v.Racks = append(v.Racks, home)
		}
	}
	return err
}
