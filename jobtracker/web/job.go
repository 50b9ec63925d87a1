package web

import (
	"slices"
	"strings"

	"howdah/rpc"
)

// aboutJob is what each of a job's pages starts with.
type aboutJob struct {
	Job       job  `json:"job"`
	MayModify bool `json:"mayModify"`
	report    rpc.JobReport
}

func (a aboutJob) Live() bool { return !a.report.Status.State.Finished() }

func (r request) about(id rpc.JobID) (aboutJob, error) {
	report, err := rpc.GetJob.Call(r.ctx, r.leader, rpc.JobQuery{ID: id})
	if err != nil {
		return aboutJob{}, err
	}
	return aboutJob{jobOf(report.Status), r.MayModify(r.user, report.Status) == nil, report}, nil
}

func (r request) aboutJob() (aboutJob, error) {
	id, err := r.jobID()
	if err != nil {
		return aboutJob{}, err
	}
	return r.about(id)
}

type jobView struct {
	aboutJob
	Maps     tally      `json:"mapAttempts"`
	Reduces  tally      `json:"reduceAttempts"`
	Locality []locality `json:"locality"`
	Failures []failure  `json:"failures"`
	Skew     *skew      `json:"skew,omitempty"`
	Timeline timeline   `json:"timeline"`
	// Clipped says that the job has more attempts than are kept.
	Clipped bool `json:"clipped,omitempty"`
}

// A tally sums up the attempts of one kind of task.
type tally struct {
	Tasks    int     `json:"-"`
	Progress float64 `json:"-"`

	Running   int `json:"running"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Killed    int `json:"killed"`
	// These are the times of those that succeeded.
	Median  millis `json:"medianMs"`
	Longest millis `json:"longestMs"`
}

type locality struct {
	Name  string `json:"name"`
	Maps  int    `json:"maps"`
	Start share  `json:"-"`
	Share share  `json:"-"`
}

type failure struct {
	Attempt    string `json:"attempt"`
	Tracker    string `json:"tracker"`
	Diagnostic string `json:"diagnostic"`
}

func (f failure) Short() string { return shortID(f.Attempt) }

// Headline is the part of the diagnostic that stands alone.
func (f failure) Headline() string {
	line, _, _ := strings.Cut(strings.TrimSpace(f.Diagnostic), "\n")
	return line
}

// FirstFailures keeps the page short.
func (v jobView) FirstFailures() []failure { return v.Failures[:min(len(v.Failures), 5)] }

func viewJob(r request) (view, error) {
	about, err := r.aboutJob()
	if err != nil {
		return nil, err
	}
	v := jobView{aboutJob: about, Failures: converted(about.report.Failures, func(f rpc.AttemptFailure) failure {
		return failure{f.Attempt.String(), f.Tracker, f.Diagnostic}
	})}
	err = r.withAttempts(about.report.Status.ID, func(all []rpc.AttemptStatus, clipped bool) (err error) {
		v.Maps, v.Reduces, v.Locality = tallyOf(all, rpc.MapTask), tallyOf(all, rpc.ReduceTask), localityOf(all)
		v.Maps.Tasks, v.Maps.Progress = about.Job.Maps, about.Job.MapProgress
		v.Reduces.Tasks, v.Reduces.Progress = about.Job.Reduces, about.Job.ReduceProgress
		v.Skew, v.Clipped = skewOf(all, about.Job.Reduces), clipped
		v.Timeline, err = timelineOf(r, about.Job, all)
		return err
	})
	return v, err
}

func tallyOf(all []rpc.AttemptStatus, kind rpc.TaskKind) (t tally) {
	var times []millis
	for i := range all {
		switch a := &all[i]; {
		case a.ID.Task.Kind != kind:
		case a.State == rpc.AttemptSucceeded:
			times = append(times, between(a.Started, a.Finished))
		case a.State == rpc.AttemptFailed:
			t.Failed++
		case a.State == rpc.AttemptKilled:
			t.Killed++
		default:
			t.Running++
		}
	}
	if t.Succeeded = len(times); t.Succeeded > 0 {
		slices.Sort(times)
		t.Median, t.Longest = times[len(times)/2], times[len(times)-1]
	}
	return t
}

// localityOf is empty if no split has a location.
func localityOf(all []rpc.AttemptStatus) []locality {
	parts, total := []locality{{Name: "node-local"}, {Name: "rack-local"}, {Name: "off-switch"}}, 0
	for i := range all {
		if part := slices.IndexFunc(parts, func(l locality) bool { return l.Name == all[i].Locality }); part >= 0 {
			parts[part].Maps++
			total++
		}
	}
	if total == 0 {
		return []locality{}
	}
	var start share
	for i := range parts {
		parts[i].Start, parts[i].Share = start, shareOf(parts[i].Maps, total)
		start += parts[i].Share
	}
	return parts
}

type countersView struct {
	aboutJob
	// Counters is by group, and then by name.
	Counters map[string]map[string]int64 `json:"counters"`
}

func viewCounters(r request) (view, error) {
	about, err := r.aboutJob()
	v := countersView{about, map[string]map[string]int64{}}
	for _, c := range about.report.Counters {
		if v.Counters[c.Group] == nil {
			v.Counters[c.Group] = map[string]int64{}
		}
		v.Counters[c.Group][c.Name] = c.Value
	}
	return v, err
}

type configurationView struct {
	aboutJob
	Configuration map[string]string `json:"configuration"`
	Search        string            `json:"-"`
}

func viewConfiguration(r request) (view, error) {
	about, err := r.aboutJob()
	if err != nil {
		return nil, err
	}
	values, err := rpc.GetJobConf.Call(r.ctx, r.leader, about.report.Status.ID)
	v, search := configurationView{about, map[string]string{}, r.FormValue("q")}, r.search()
	for name, value := range values {
		if search.finds(name, value) {
			v.Configuration[name] = value
		}
	}
	return v, err
}
