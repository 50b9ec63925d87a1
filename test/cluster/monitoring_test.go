package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestDaemonsTellOfAFailedAttemptInJSONLogsAndMetrics(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.configure("howdah.log.format", "json")
	c.startAll()
	c.write("bad", "!fail\n")
	const name = "two\nlines \"quoted\" \x1b[31m"
	job := c.howdah("jar", installed("testjob"), "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.name="+name, "bad", "out")
	job.fails("The url to track the job: http://" + c.address("jobtracker-1") + "/jobs/job_")
	id := jobID.FindString(job.stderr.String())

	for _, daemon := range c.daemons {
		told := false
		for line := range strings.Lines(c.read(confDir + "/logs/" + daemon + ".log")) {
			var fields struct{ Job, Attempt, Msg string }
			must(t, json.Unmarshal([]byte(line), &fields))
			told = told || fields.Job == id && strings.HasSuffix(fields.Attempt, "_m_000000_0") && strings.Contains(fields.Msg, "failed")
		}
		if !told {
			t.Errorf("%s has no line with the job and the attempt", daemon)
		}
	}

	own, err := tls.LoadX509KeyPair(c.path(confDir, "keys/user.pem"), c.path(confDir, "keys/user.pem"))
	must(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{own}, RootCAs: x509.NewCertPool(), ServerName: "tasktracker.howdah.invalid"}
	config.RootCAs.AppendCertsFromPEM([]byte(c.read(confDir + "/keys/authority.crt")))
	scrape := func() string {
		response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: config}}).Get("https://" + c.address("tasktracker-1") + "/metrics")
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return string(text)
	}
	wantAll(t, scrape(), `howdah_tasktracker_attempts_total{kind="map",state="failed"} 1`, "\nhowdah_ready 1\n")
	c.crash("jobtracker-1")
	c.eventually("the tracker is not ready", func() bool { return strings.Contains(scrape(), "\nhowdah_ready 0\n") })
}
