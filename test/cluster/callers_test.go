package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"strings"

	"howdah/rpc"
)

// A caller is a certificate, or the lack of one, that any TLS client could show.
type caller struct {
	certificate tls.Certificate
	// known says that the cluster's authority issued it.
	known bool
}

// callers has a cluster's callers in each role. The sound user has no job.
type callers struct {
	*cluster
	addresses               map[string]string
	sound, revoked, foreign map[rpc.Role]caller
}

func (c *cluster) newCallers() callers {
	all := callers{cluster: c, addresses: map[string]string{jobTracker: c.address(jobTracker), taskTracker: c.address(taskTracker)}}
	ours, err := rpc.OpenAuthority(c.path(confDir, "keys"))
	must(c.t, err)
	theirs, err := rpc.NewAuthority(c.path("foreign"))
	must(c.t, err)
	all.sound, all.revoked, all.foreign = c.issue(ours, "sound"), c.issue(ours, "revoked"), c.issue(theirs, "foreign")
	for _, role := range []string{"user", "jobtracker", "tasktracker"} {
		c.howdah("admin", "revoke", role, "revoked").succeeds()
	}
	c.eventually("the TaskTracker hears of the revocations", func() bool {
		return all.open(all.revoked[rpc.RoleTaskTracker], taskTracker, rpc.ShuffleStream) != nil
	})
	return all
}

func (c *cluster) issue(authority *rpc.Authority, name string) map[rpc.Role]caller {
	issued := map[rpc.Role]caller{}
	for role, peer := range map[rpc.Role]rpc.Peer{
		rpc.RoleUser: {Role: rpc.RoleUser}, rpc.RoleAdministrator: {Role: rpc.RoleUser, Administrator: true},
		rpc.RoleJobTracker: {Role: rpc.RoleJobTracker}, rpc.RoleTaskTracker: {Role: rpc.RoleTaskTracker}, rpc.RoleApplicant: {Role: rpc.RoleTaskTracker},
	} {
		peer.Name = name
		must(c.t, authority.In(c.path(name)).Issue(string(role), peer))
		file := c.read(rpc.KeyFile(name, string(role)))
		if role == rpc.RoleApplicant {
			file = strings.NewReplacer("CERTIFICATE-----", "UNUSED-----", "HOWDAH WARRANT", "CERTIFICATE").Replace(file)
		}
		certificate, err := tls.X509KeyPair([]byte(file), []byte(file))
		must(c.t, err)
		issued[role] = caller{certificate, name != "foreign"}
	}
	return issued
}

// intruders are all who lack a sound certificate of the role.
func (c callers) intruders(role rpc.Role) map[string]caller {
	intruders := map[string]caller{"no certificate": {}, "a foreign certificate": c.foreign[role], "a revoked certificate": c.revoked[role]}
	for other, sound := range c.sound {
		if other != role && (role != rpc.RoleUser || other != rpc.RoleAdministrator) {
			intruders["the role "+string(other)] = sound
		}
	}
	return intruders
}

func (who caller) tlsConfig(protocol string) *tls.Config {
	return &tls.Config{
		NextProtos:           []string{protocol},
		InsecureSkipVerify:   true, // it is the server's checks that are tried
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &who.certificate, nil },
	}
}

func (c callers) dialer(who caller, daemon string) rpc.Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		return (&tls.Dialer{Config: who.tlsConfig(rpc.Protocol)}).DialContext(ctx, "tcp", c.addresses[daemon])
	}
}

func (c callers) open(who caller, daemon string, stream rpc.Stream) error {
	conn, err := c.dialer(who, daemon).Open(c.t.Context(), stream)
	if err == nil {
		conn.Close()
	}
	return err
}
