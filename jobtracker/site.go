package jobtracker

import (
	"context"
	"path/filepath"
	"strings"

	"howdah/conf"
	"howdah/jobtracker/web"
	"howdah/rpc"
	"howdah/rpc/httpport"
)

// openSite readies all that the JobTracker answers over HTTP.
func (jt *JobTracker) openSite(c *conf.Config, self conf.Daemon) error {
	public, err := httpport.LoadCertificate(c, self, filepath.Join(conf.StateDir.Get(c), self.Name+".web.pem"), jt.log)
	if err != nil {
		return err
	}
	pages := web.New(web.Options{Self: self, As: jt.As, MayModify: jt.policy.Modify, Workers: c.TaskTrackers})
	jt.site = &httpport.Site{
		Self: self, Keys: jt.keys, Public: public, Session: pages.Session, Audit: jt.server.Audit, Log: jt.log,
		Routes: jt.routes(pages),
	}
	rpc.Handle(jt.server, rpc.NewLogin, func(_ context.Context, user rpc.Peer, _ rpc.Empty) (rpc.Login, error) {
		login := rpc.Login{Link: self.Pages() + pages.Ticket(user)}
		if strings.HasPrefix(login.Link, "https:") {
			login.Fingerprint = public.Fingerprint()
		}
		return login, nil
	})
	return nil
}

func (jt *JobTracker) routes(pages *web.Pages) []httpport.Route {
	return append(pages.Routes(), httpport.Monitoring(jt.ready, httpport.Meter(jt.measure), jt.appends)...)
}

// Routes lists all that a JobTracker answers over HTTP. They are not to be served.
func Routes() []httpport.Route {
	return (&JobTracker{appends: newAppendTimes()}).routes(new(web.Pages))
}
