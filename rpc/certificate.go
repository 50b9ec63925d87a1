package rpc

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strconv"
	"time"
)

const (
	day               = 24 * time.Hour
	authorityLifetime = 10 * 365 * day
	// UserLifetime is how long a user's certificate lasts unless it is given another time.
	UserLifetime   = 365 * day
	daemonLifetime = 7 * day
	clockSkew      = day
)

// A signer is the authority, or a JobTracker with its warrant.
type signer struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func (s signer) sign(template *x509.Certificate, holder crypto.PublicKey) ([]byte, error) {
	template.NotBefore = time.Now().Add(-clockSkew)
	return x509.CreateCertificate(rand.Reader, template, s.certificate, holder, s.key)
}

func newKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// certificateFor is the inverse of peerOf.
func certificateFor(peer Peer) *x509.Certificate {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: peer.Name, OrganizationalUnit: []string{string(peer.Role)}, SerialNumber: strconv.FormatInt(peer.Issued, 10)},
		NotAfter:    time.Now().Add(UserLifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if peer.Administrator {
		template.Subject.Organization = []string{string(RoleAdministrator)}
	}
	if peer.Role == RoleJobTracker || peer.Role == RoleTaskTracker {
		template.NotAfter = time.Now().Add(daemonLifetime)
		template.DNSNames = []string{peer.Role.serverName()}
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if peer.Expires != 0 {
		template.NotAfter = time.Unix(0, peer.Expires)
	}
	return template
}

// warrantFor describes the certificate with which a daemon renews its short-lived
// one, and can do nothing else. A TaskTracker's lets it ask, and a JobTracker's sign.
// Only revocation or the authority's own end ends it.
func warrantFor(daemon Peer) *x509.Certificate {
	template := certificateFor(Peer{Name: daemon.Name, Role: RoleApplicant, Issued: daemon.Issued})
	template.NotAfter = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC) // RFC 5280's "never"
	if daemon.Role == RoleJobTracker {
		template.Subject.OrganizationalUnit = []string{string(roleIssuer)}
		template.IsCA, template.BasicConstraintsValid, template.MaxPathLenZero = true, true, true
		template.KeyUsage, template.ExtKeyUsage = x509.KeyUsageCertSign, nil
	}
	return template
}

func (r Role) serverName() string { return string(r) + ".howdah.invalid" }

func peerOf(certificate *x509.Certificate) Peer {
	subject := certificate.Subject
	peer := Peer{Name: subject.CommonName, Administrator: slices.Contains(subject.Organization, string(RoleAdministrator))}
	if len(subject.OrganizationalUnit) == 1 {
		peer.Role = Role(subject.OrganizationalUnit[0])
	}
	peer.Issued, _ = strconv.ParseInt(subject.SerialNumber, 10, 64) // with 0, any revocation covers it
	if peer.Role != RoleApplicant && peer.Role != roleIssuer {
		peer.Expires = certificate.NotAfter.UnixNano()
	}
	return peer
}

// identify returns the holder of a verified chain, and the JobTracker that renewed
// its certificate, if one did. That one may vouch only for TaskTrackers and itself.
func identify(chain []*x509.Certificate) (peer, issuer Peer, err error) {
	peer = peerOf(chain[0])
	if len(chain) <= 2 {
		return peer, issuer, nil
	}
	issuer = peerOf(chain[1])
	if peer.Role != RoleTaskTracker && (peer.Holder() != issuer.Holder() || peer.Issued != issuer.Issued) {
		return Peer{}, Peer{}, fmt.Errorf("%s may not sign a certificate for %v", issuer.Name, peer.Holder())
	}
	return peer, issuer, nil
}
