package cluster

import (
	"strings"
	"testing"
	"time"

	"howdah/rpc"
)

const jobTracker, taskTracker = "jobtracker-1", "tasktracker-1"

func TestCertificatesAreIssuedRenewedAndRevoked(t *testing.T) {
	c := newCluster(t, 1, 1)
	// Both daemons have been off for longer than their certificates last.
	authority, err := rpc.OpenAuthority(c.path(confDir, "keys"))
	must(t, err)
	for name, role := range map[string]rpc.Role{jobTracker: rpc.RoleJobTracker, taskTracker: rpc.RoleTaskTracker} {
		must(t, authority.Reissue(name, rpc.Peer{Name: name, Role: role, Expires: time.Now().Add(-time.Hour).UnixNano()}))
	}
	c.startAll()
	c.howdah("jar", "examples", "sleep", "-D", "mapreduce.job.name=payroll", "-m", "1", "-r", "0", "-mt", "1").succeeds()

	c.howdah("admin", "issue", "user", "eve", "eve", "--days", "10").succeeds()
	wantEqual(t, "eve's keys", c.list("eve/keys"), "authority.crt", "user.pem")
	eve := c.with("HOWDAH_CONF_DIR=" + c.path("eve"))
	listing := eve.howdah("job", "-list", "all")
	id := jobID.FindString(listing.succeeds())
	if id == "" || strings.Contains(listing.stdout.String(), "payroll") {
		t.Errorf("want the job without its name from %v", listing)
	}
	const notice = "the certificate of the user eve expires on"
	for _, told := range []string{listing.stderr.String(), c.howdah("admin", "status").succeeds(), c.read(confDir + "/logs/jobtracker-1.log")} {
		wantAll(t, told, notice)
	}

	c.howdah("admin", "issue", "user", "bob", "eve").refuses("is not empty")
	c.howdah("admin", "issue", "user", "../bob", "bob").refuses("not the name of a Unix account")
	c.howdah("admin", "issue", "tasktracker", taskTracker).refuses("exists", "admin renew")
	c.howdah("admin", "revoke", "user", "eev").refuses("has had no certificate")
	c.howdah("admin", "revoke", "jobtracker", jobTracker).refuses("cannot revoke itself")
	c.howdah("admin", "revoke", "user", "eve").succeeds()
	eve.howdah("job", "-list").fails("has been revoked")

	c.howdah("admin", "renew", "user", "eve", "eve").succeeds()
	wantAll(t, eve.howdah("queue", "-showacls").succeeds(), "user :  eve\n", "\ndefault  SUBMIT_APPLICATIONS\n")
	eve.howdah("job", "-status", id).refuses("eve may not view " + id)
	eve.howdah("admin", "revoke", "user", "eve").refuses("not an administrator")
	eve.howdah("admin", "issue", "user", "eve", "--administrator", "more").refuses("authority.key")
	c.howdah("admin", "renew", "authority").succeeds()

	c.howdah("admin", "revoke", "tasktracker", taskTracker).succeeds()
	c.eventually("the tracker stops", func() bool { return c.start("howdah-daemon.sh", "status", taskTracker).wait() != 0 })
	c.howdah("admin", "renew", "tasktracker", taskTracker).succeeds()
	c.startAll()
	var states []string
	for line := range strings.Lines(c.howdah("admin", "certificates").succeeds()) {
		if words := strings.Fields(line); words[1] == "eve" || words[1] == taskTracker {
			states = append(states, words[len(words)-1])
		}
	}
	wantEqual(t, "the states", states, "revoked", "revoked", "revoked", "valid", "valid")
}
