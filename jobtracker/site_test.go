package jobtracker

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

// A visitor makes HTTP requests of one JobTracker.
type visitor struct {
	t      *testing.T
	client *http.Client
	site   string
	header http.Header
}

// with returns a visitor who sends one header differently.
func (v visitor) with(name, value string) visitor {
	v.header = v.header.Clone()
	v.header.Set(name, value)
	return v
}

// want makes a request such as "GET /jobs", and checks its answer.
func (v visitor) want(route, form string, status int, fragments ...string) (*http.Response, string) {
	v.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(v.t.Context(), method, v.site+path, strings.NewReader(form)))(v.t)
	request.Header, request.Host = v.with("Content-Type", "application/x-www-form-urlencoded").header, v.header.Get("Host")
	response := must(v.client.Do(request))(v.t)
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body))(v.t))
	for _, fragment := range append(fragments, "") {
		if response.StatusCode != status || !strings.Contains(body, fragment) {
			v.t.Errorf("%s: want %d and %q, got %s:\n%s", route, status, fragment, response.Status, body)
			break
		}
	}
	return response, body
}

func (c *cluster) stranger(at conf.Daemon) visitor {
	return visitor{c.t, http.DefaultClient, at.Pages(), http.Header{}}
}

func (c *cluster) logIn(holder string, at conf.Daemon) visitor {
	server := rpc.DialLeader([]conf.Daemon{at}, c.keys(holder))
	defer server.Close()
	ticket, _ := strings.CutPrefix(must(rpc.NewLogin.Call(c.t.Context(), server, rpc.Empty{}))(c.t).Link, at.Pages()+"/#login=")
	v, form := c.stranger(at), url.Values{"ticket": {ticket}}.Encode()
	response, proof := v.want("POST /login", form, http.StatusOK)
	v.want("POST /login", form, http.StatusUnauthorized, "has been used")
	cookie := response.Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode {
		c.t.Errorf("the cookie is %v", cookie)
	}
	return v.with("Cookie", cookie.Name+"="+cookie.Value).with("X-Howdah-Proof", proof)
}

// scraper shows a certificate, and checks the daemon's by its role.
func (c *cluster) scraper(holder string, at conf.Daemon) visitor {
	dir := conf.KeysDir.Get(c.config)
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "jobtracker.howdah.invalid"}
	config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(filepath.Join(dir, rpc.AuthorityFile)))(c.t))
	config.Certificates = append(config.Certificates, must(tls.LoadX509KeyPair(rpc.KeyFile(dir, holder), rpc.KeyFile(dir, holder)))(c.t))
	return visitor{c.t, &http.Client{Transport: &http.Transport{TLSClientConfig: config}}, "https://" + at.Address, http.Header{}}
}

func TestSessionHasItsUsersRightsUntilItEnds(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil).startAll()
	owner, follower := c.newUser("owner"), c.follower()
	c.newUser("other")
	spec := owner.draft(1, 1)
	spec.Name = "<b>secret</b>"
	must(rpc.SubmitJob.Call(t.Context(), owner.via, spec))(t)
	job := "/jobs/" + spec.ID.String()

	other := c.logIn("other", follower)
	if _, list := other.want("GET /jobs", "", http.StatusOK, spec.ID.String()); strings.Contains(list, "secret") {
		t.Error("another user is shown the job's name")
	}
	other.want("GET "+job, "", http.StatusForbidden, "may not view")
	other.want("POST /api"+job+"/kill", "", http.StatusForbidden, "may not change")
	other.want("POST /logout", "", http.StatusOK)
	other.want("GET /jobs", "", http.StatusUnauthorized)

	v := c.logIn("owner", follower)
	v.want("GET "+job, "", http.StatusOK, "&lt;b&gt;secret", "Kill job")
	v.want("GET /api/cluster", "", http.StatusOK, `"follower"`, `"liveJobs": 1`)
	v.want("GET /api/jobs?q=SECRET+owner&state=running", "", http.StatusOK, `"total": 1`)
	v.want("GET /api/jobs?page=9223372036854775807", "", http.StatusOK, `"jobs": []`)
	v.want("GET /api/jobs?state=done", "", http.StatusBadRequest, "state is one of")
	v.want("GET /api/jobs/job_1_1", "", http.StatusNotFound)
	v.with("X-Howdah-Proof", "").want("GET /api/jobs", "", http.StatusUnauthorized)
	v.with("Cookie", "").want("GET /api/jobs", "", http.StatusUnauthorized)
	v.with("Host", "rebound.example").want("GET /api/jobs", "", http.StatusMisdirectedRequest)
	v.with("Origin", "http://127.0.0.1:1").want("POST /api"+job+"/kill", "", http.StatusForbidden)
	v.want("POST /api"+job+"/priority", "priority=LOW", http.StatusOK)
	v.want("GET /api"+job, "", http.StatusOK, `"priority": "LOW"`, `"state": "PREP"`)

	c.revoke(rpc.RoleUser, "owner")
	eventually(t, "the follower knows of the revocation", func() bool {
		return c.running[follower.Name].keys.Check(c.keys("owner").Self()) != nil
	})
	v.want("GET "+job, "", http.StatusUnauthorized, "revoked")
}

func TestHealthIsOpenAndMetricsAreForUsers(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, nil)
	first := c.members[0]
	c.start(first.Name)
	c.stranger(first).want("GET /healthz", "", http.StatusOK)
	c.stranger(first).want("GET /readyz", "", http.StatusServiceUnavailable, "no JobTracker leads")
	c.stranger(first).want("GET /metrics", "", http.StatusUnauthorized)
	c.scraper("tt", first).want("GET /metrics", "", http.StatusUnauthorized, "for users")
	c.scraper(rpc.UserHolder, first).want("GET /metrics", "", http.StatusOK, "howdah_jobtracker_leader 0\n", "go_goroutines")

	c.start(c.members[1].Name)
	c.start(c.members[2].Name)
	c.user.killed()
	c.user.submit(7, 1)
	newTracker(t, c.dial("tt"))
	leader := c.running[c.user.cluster().Leader].site.Self
	c.stranger(leader).want("GET /readyz", "", http.StatusOK)
	c.scraper(rpc.UserHolder, leader).want("GET /metrics", "", http.StatusOK,
		"howdah_jobtracker_leader 1\n", `howdah_cluster_jobs_finished_total{state="killed"} 1`, `howdah_cluster_slots{kind="map"} 2`,
		`howdah_queue_tasks_waiting{kind="map",queue="default"} 7`, `howdah_cluster_tasktrackers{state="active"} 1`, "howdah_raft_append_seconds_count")
}
