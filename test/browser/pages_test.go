//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
)

// markup would raise an alert if a page took it for anything but text.
const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`

// The mapper fails one attempt, and holds the last map until the gate opens. A third of
// its records have one key. It takes its time only for the sake of the pictures.
const mapper = `#!/bin/sh
case $mapreduce_task_attempt_id in
  *_m_000004_0) echo "cannot parse the line '$MARKUP'" >&2; sleep 0.5; exit 3;;
  *_m_000023_*) until [ -e "$GATE" ]; do sleep 0.1; done;;
esac
echo "reporter:counter:Visits,$MARKUP,1" >&2
sleep 0.$((4 + $$ % 6))
awk '{ for (i = 0; i < 20000; i++) print (i % 3 ? "/page/" i : "/") "\t" $1 }'
`

func submitVisits(c *cluster) (page string, wait func() error) {
	for i := range 24 {
		c.write(fmt.Sprintf("in/%02d", i), "visitor\n")
	}
	c.write("map.sh", mapper)
	c.write("reduce.sh", "#!/bin/sh\ncut -f1 | uniq -c\nsleep 1.$(($$ % 9))\n")
	page, client := c.submit("streaming", "-D", "mapreduce.job.name=Visits by page", "-D", "visits.note="+markup,
		"-D", "howdah.input.pack=false", "-D", "mapreduce.map.speculative=false",
		"-D", "mapreduce.task.io.sort.factor=2", "-D", "mapreduce.job.reduce.slowstart.completedmaps=0.5",
		"-files", "map.sh,reduce.sh", "-input", "in", "-output", "out", "-mapper", "map.sh", "-reducer", "reduce.sh", "-numReduceTasks", "6",
		"-cmdenv", "MARKUP="+markup, "-cmdenv", "GATE="+c.path("gate"))
	return page, client.Wait
}

func TestUserLogsInWatchesAJobReadsAFailureAndKillsAJob(t *testing.T) {
	c, b := startCluster(t), startBrowser(t)
	link := c.run("howdah", "web")
	home, _, _ := strings.Cut(link, "#")
	b.open(home)
	b.sees("main", "howdah web jobtracker-1")
	b.photograph("login")
	b.open(link)
	b.sees("main", "tasktracker-3")
	b.sees("main", "follower")
	if cookies := b.evaluate("document.cookie"); cookies != "" {
		t.Errorf("a script can read %q", cookies)
	}

	// The page follows the job to its end, with no reload.
	page, wait := submitVisits(c)
	b.open(page)
	b.sees(".tiles", "23 of 24 done")
	b.sees("h1", "running")
	b.photograph("job-running")
	c.write("gate", "")
	b.sees("h1", "succeeded")
	must(t, wait())
	b.sees("main", "The largest has")
	b.photograph("job")

	b.click("#failures a")
	b.sees("h1", "m_000004_0 failed")
	b.sees("#stderr", "cannot parse the line '"+markup+"'")
	b.sees("#diagnostic", "3")
	b.photograph("attempt")

	b.open(page + "/attempts")
	b.sees("table", "r_000005_0")
	b.photograph("attempts")
	b.enter("state", "failed")
	b.sees("h2", "1 found")
	b.click(".to-counters")
	b.sees("td", markup)
	b.sees("h2", "Visits")
	b.photograph("counters")
	b.click(".to-configuration")
	b.sees("td", "visits.note,"+markup)
	b.photograph("configuration")
	b.click(`header a[href^="/api"]`)
	b.sees("pre", `"mapreduce.job.name": "Visits by page"`)

	// Another JobTracker's pages do as well.
	endless, client := c.submit("jar", "examples", "sleep", "-D", "mapreduce.job.name="+markup, "-m", "5", "-r", "1", "-mt", "600000")
	c.run("howdah-daemon.sh", "stop", "tasktracker-3")
	b.open(c.run("howdah", "web", "jobtracker-2"))
	b.sees("header", "jobtracker-2")
	b.sees(".badge", "down")
	b.photograph("cluster")
	b.click(`nav a[href="/jobs"]`)
	b.sees("h2", "2 found")
	b.photograph("jobs")
	b.enter("q", path.Base(endless))
	b.sees("h2", "1 found")
	b.click("a.name")
	b.sees("h1", markup)
	b.enter("priority", "HIGH")
	b.sees("#priority", "high")
	b.click("#kill")
	b.sees("h1", "killed")
	if client.Wait() == nil {
		t.Error("the killed job's client succeeded")
	}
	b.photograph("job-killed")

	wantCookieUselessOnAnotherPort(t, b, home)
	b.open(home + "jobs/job_1_9999")
	b.sees("main", "there is no job_1_9999")
	b.photograph("problem")
	b.click("header button")
	b.sees("h1", "Log in")
	b.open(link)
	b.sees("#refusal", "has been used")
}

func wantCookieUselessOnAnotherPort(t *testing.T, b *browser, home string) {
	cookies := make(chan string, 10)
	neighbour := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { cookies <- r.Header.Get("Cookie") }))
	defer neighbour.Close()
	b.open(neighbour.URL)
	request, err := http.NewRequest(http.MethodGet, home+"api/jobs", nil)
	must(t, err)
	request.Header.Set("Cookie", <-cookies)
	request.Header.Set("X-Howdah-Proof", b.evaluate(`localStorage.getItem("proof")`))
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if len(request.Cookies()) == 0 || response.StatusCode != http.StatusUnauthorized {
		t.Errorf("what another port is given, %v, gets %s", request.Header, response.Status)
	}
}
