package web

import (
	"slices"
	"strconv"

	"howdah/rpc"
)

// logWindow is how much of a log is shown at a time.
const logWindow = 128 << 10

type attemptView struct {
	aboutJob
	Attempt attempt `json:"attempt"`
	// Diagnostic is whole for the first failures of a job, and else its first words.
	Diagnostic string `json:"diagnostic,omitempty"`
	// Tries has all the attempts of the same task.
	Tries []attempt `json:"tries"`
	Logs  []taskLog `json:"logs"`
	// LogNote says where the logs come from, or why there are none.
	LogNote string `json:"logNote,omitempty"`
}

func (v attemptView) Live() bool { return v.Attempt.State == "running" }

// A taskLog is a stretch of a log, from Offset to End.
type taskLog struct {
	Name   string `json:"name"`
	Offset int64  `json:"offset"`
	End    int64  `json:"end"`
	Size   int64  `json:"size"`
	Text   string `json:"text"`
}

// Earlier is the offset of the stretch before.
func (l taskLog) Earlier() int64 { return max(l.Offset-logWindow, 0) }

func viewAttempt(r request) (view, error) {
	id, err := rpc.ParseAttemptID(r.PathValue("attempt"))
	if err != nil {
		return nil, badRequest(err)
	}
	about, err := r.about(id.Task.Job)
	if err != nil {
		return nil, err
	}
	v := attemptView{aboutJob: about}
	err = r.withAttempts(id.Task.Job, func(all []rpc.AttemptStatus, _ bool) error {
		all = slices.DeleteFunc(all, func(a rpc.AttemptStatus) bool { return a.ID.Task != id.Task })
		slices.SortFunc(all, func(a, b rpc.AttemptStatus) int { return a.ID.Compare(b.ID) })
		v.Tries = converted(all, func(a rpc.AttemptStatus) attempt { return attemptOf(&a) })
		if i := slices.IndexFunc(all, func(a rpc.AttemptStatus) bool { return a.ID == id }); i >= 0 {
			v.Attempt = v.Tries[i]
			return nil
		}
		return rpc.Errorf(rpc.NotFound, "%v has no record of %v", id.Task.Job, id)
	})
	if err != nil {
		return nil, err
	}
	if !v.Live() {
		v.Diagnostic = v.Attempt.Status
	}
	for _, f := range about.report.Failures {
		if f.Attempt == id {
			v.Diagnostic = f.Diagnostic
		}
	}
	err = v.readLogs(r, id)
	return v, err
}

// readLogs reads each log from the offset in the parameter of its name, or else its
// end. The rest of the page is worth showing even if they cannot be had.
func (v *attemptView) readLogs(r request, id rpc.AttemptID) (err error) {
	query := rpc.LogQuery{Attempt: id, Tracker: v.Attempt.Tracker}
	for _, name := range []string{rpc.StderrLog, rpc.StdoutLog, rpc.SystemLog} {
		position := rpc.LogPosition{Name: name, Offset: -logWindow}
		if text := r.FormValue(name); text != "" {
			if position.Offset, err = strconv.ParseInt(text, 10, 64); err != nil {
				return rpc.Errorf(rpc.Refused, "%s is an offset in bytes, and not %q", name, text)
			}
		}
		query.Logs = append(query.Logs, position)
	}
	page, err := rpc.GetTaskLog.Call(r.ctx, r.leader, query)
	if v.Logs, v.LogNote = []taskLog{}, page.Note; err != nil {
		v.LogNote = err.Error()
	}
	for i, part := range page.Logs {
		part.Data = part.Data[:min(len(part.Data), logWindow)]
		v.Logs = append(v.Logs, taskLog{query.Logs[i].Name, part.Offset, part.End(), part.Size, string(part.Data)})
	}
	return nil
}
