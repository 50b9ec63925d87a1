// Package web is a JobTracker's pages, and the same data as JSON.
//
// It holds no state but its logins. Each request makes the ordinary calls to the
// leader as its user, so any JobTracker can serve it, and the leader alone judges
// what that user may see and do. A route builds one view, which a template or the
// JSON encoder then writes.
package web

import (
	"context"
	"html/template"
	"net/http"

	"howdah/conf"
	"howdah/rpc"
	"howdah/rpc/httpport"
)

// maxReaders is how many requests may hold a job's attempts in memory at once. It
// keeps pages from taking a leader's cores.
const maxReaders = 2

// Options join the pages to their JobTracker.
type Options struct {
	Self conf.Daemon
	// As returns a way to call the leader as a user.
	As func(rpc.Peer) *rpc.Leader
	// MayModify only decides whether a job's page has buttons.
	MayModify func(rpc.Peer, rpc.JobStatus) error
	// Workers lists the TaskTrackers that should be there.
	Workers func() ([]conf.Daemon, error)
}

// Pages are one JobTracker's. They are safe for concurrent use.
type Pages struct {
	Options
	Logins
	templates map[string]*template.Template
	readers   chan struct{}
}

// New returns a JobTracker's Pages.
func New(o Options) *Pages {
	return &Pages{Options: o, templates: parseTemplates(), readers: make(chan struct{}, maxReaders)}
}

// A request is one of a user's.
type request struct {
	*http.Request
	*Pages
	ctx    context.Context
	user   rpc.Peer
	leader rpc.Caller
}

// Routes lists all that the Pages answer.
func (p *Pages) Routes() []httpport.Route {
	routes := []httpport.Route{
		{Pattern: "GET /static/{file}", Open: true, Serve: serveStatic},
		{Pattern: "POST /login", Open: true, Serve: p.logIn},
		{Pattern: "POST /logout", Serve: p.logOut},
		p.api("POST /api/jobs/{job}/kill", killJob),
		p.api("POST /api/jobs/{job}/priority", setPriority),
	}
	for _, page := range []struct {
		path, apiPath, template string
		build                   builder
	}{
		{"/{$}", "/cluster", "cluster", viewCluster},
		{"/jobs", "/jobs", "jobs", viewJobs},
		{"/jobs/{job}", "/jobs/{job}", "job", viewJob},
		{"/jobs/{job}/attempts", "/jobs/{job}/attempts", "attempts", viewAttempts},
		{"/jobs/{job}/counters", "/jobs/{job}/counters", "counters", viewCounters},
		{"/jobs/{job}/configuration", "/jobs/{job}/configuration", "configuration", viewConfiguration},
		{"/attempts/{attempt}", "/attempts/{attempt}", "attempt", viewAttempt},
	} {
		routes = append(routes, p.page("GET "+page.path, page.template, page.build), p.api("GET /api"+page.apiPath, page.build))
	}
	return routes
}

// A view is what a route has to show. Its exported fields are its JSON.
type view interface {
	// Live says that it will change, and is worth fetching again.
	Live() bool
}

type builder func(request) (view, error)

func (p *Pages) build(build builder, r *http.Request, user rpc.Peer) (view, error) {
	leader := p.As(user)
	defer leader.Close()
	return build(request{r, p, r.Context(), user, leader})
}

// badRequest marks an error as the caller's.
func badRequest(err error) error {
	if err == nil {
		return nil
	}
	return rpc.Errorf(rpc.Refused, "%v", err)
}

func (r request) jobID() (rpc.JobID, error) {
	id, err := rpc.ParseJobID(r.PathValue("job"))
	return id, badRequest(err)
}

// done is the view of a change that was made.
type done struct{}

func (done) Live() bool { return false }

func killJob(r request) (view, error) {
	id, err := r.jobID()
	if err == nil {
		_, err = rpc.KillJob.Call(r.ctx, r.leader, id)
	}
	return done{}, err
}

func setPriority(r request) (view, error) {
	id, err := r.jobID()
	if err != nil {
		return nil, err
	}
	priority, err := rpc.ParsePriority(r.FormValue("priority"))
	if err != nil {
		return nil, badRequest(err)
	}
	_, err = rpc.SetPriority.Call(r.ctx, r.leader, rpc.PriorityChange{Job: id, Priority: priority})
	return done{}, err
}
