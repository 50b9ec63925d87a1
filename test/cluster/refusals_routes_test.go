package cluster

import (
	"net/http"
	"strings"
	"testing"

	"howdah/jobtracker"
	"howdah/rpc"
	"howdah/rpc/httpport"
	"howdah/tasktracker"
)

// An audience is whom a route is for.
type audience int

const (
	anybody audience = iota + 1
	ticketHolders
	anyUser
	jobsUsers
)

// routeRows has every route of either daemon.
var routeRows = map[string]audience{
	"GET /healthz": anybody, "GET /readyz": anybody, "GET /static/{file}": anybody,
	"POST /login": ticketHolders,

	"GET /metrics": anyUser, "POST /logout": anyUser,
	"GET /{$}": anyUser, "GET /api/cluster": anyUser,
	"GET /jobs": anyUser, "GET /api/jobs": anyUser,

	"GET /jobs/{job}": jobsUsers, "GET /api/jobs/{job}": jobsUsers,
	"GET /jobs/{job}/attempts": jobsUsers, "GET /api/jobs/{job}/attempts": jobsUsers,
	"GET /jobs/{job}/counters": jobsUsers, "GET /api/jobs/{job}/counters": jobsUsers,
	"GET /jobs/{job}/configuration": jobsUsers, "GET /api/jobs/{job}/configuration": jobsUsers,
	"GET /attempts/{attempt}": jobsUsers, "GET /api/attempts/{attempt}": jobsUsers,
	"POST /api/jobs/{job}/kill": jobsUsers, "POST /api/jobs/{job}/priority": jobsUsers,
}

func (c callers) wantRoutesGuarded(t *testing.T, attempt rpc.AttemptID) {
	fill := strings.NewReplacer("{$}", "", "{job}", attempt.Task.Job.String(), "{attempt}", attempt.String())
	for daemon, routes := range map[string][]httpport.Route{jobTracker: jobtracker.Routes(), taskTracker: new(tasktracker.Tracker).Routes()} {
		for _, route := range routes {
			who, listed := routeRows[route.Pattern]
			if !listed || route.Open != (who <= ticketHolders) {
				t.Errorf("%s has no row, or is open against it", route.Pattern)
			}
			if who <= anybody {
				continue
			}
			method, path, _ := strings.Cut(fill.Replace(route.Pattern), " ")
			address := "https://" + c.addresses[daemon] + path + "?priority=LOW"
			for name, intruder := range c.intruders(rpc.RoleUser) {
				if status, err := intruder.request(t, method, address); status != http.StatusUnauthorized && (intruder.known || !isTurnedAway(err)) {
					t.Errorf("%s at %s, with %s: got %d, %v", route.Pattern, daemon, name, status, err)
				}
			}
			want := map[audience]int{ticketHolders: http.StatusUnauthorized, anyUser: http.StatusOK, jobsUsers: http.StatusForbidden}[who]
			if status, err := c.sound[rpc.RoleUser].request(t, method, address); status != want {
				t.Errorf("%s at %s, with another user: got %d, %v; want %d", route.Pattern, daemon, status, err, want)
			}
		}
	}
}

func (who caller) request(t *testing.T, method, address string) (status int, err error) {
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	must(t, err)
	transport := &http.Transport{TLSClientConfig: who.tlsConfig("http/1.1"), DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
