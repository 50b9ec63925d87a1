package rpc

import (
	"context"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"time"

	"howdah/conf"
)

// RenewCertificate has the leader certify a TaskTracker's new public key, which is in
// PKIX form. It returns the certificate, and then the leader's warrant.
var RenewCertificate = declare[[]byte, [][]byte]("RenewCertificate", RoleApplicant, Changes, callTimeout)

// Certificate returns the one to show. A JobTracker signs its own when that is due,
// so it needs nobody's help however long it was off.
func (c *Credentials) Certificate() (*tls.Certificate, error) {
	if warrant := c.warrant.certificate; warrant != nil && warrant.IsCA && c.Due() {
		err := c.renew(func(key crypto.PublicKey) ([][]byte, error) { return c.vouch(c.Self(), key) })
		if err != nil {
			return nil, err
		}
	}
	return c.own.Load(), nil
}

// Due reports whether a daemon's certificate is past half of its life, or was dated
// by a clock that has since been put back. Those that were issued together come due hours apart.
func (c *Credentials) Due() bool {
	own := c.own.Load().Leaf
	stagger := time.Duration(own.SerialNumber.Uint64() % uint64(day))
	return time.Until(own.NotAfter) < daemonLifetime/2+stagger || time.Now().Before(own.NotBefore)
}

// Doubted tells that a server has turned the certificate away, as it does once the
// JobTracker that signed it is revoked.
func (c *Credentials) Doubted() <-chan struct{} { return c.doubted }

func (c *Credentials) doubt() {
	select {
	case c.doubted <- struct{}{}:
	default:
	}
}

// Renew gets a TaskTracker another key and certificate, which stay in memory. It
// shows the leader its warrant, so the old certificate may have expired.
func (c *Credentials) Renew(ctx context.Context, jobTrackers []conf.Daemon) error {
	warrant := c.warrant.certificate
	applicant := newCredentials(&tls.Certificate{Certificate: [][]byte{warrant.Raw}, PrivateKey: c.warrant.key, Leaf: warrant}, c.authority)
	applicant.revoked.Store(c.revoked.Load())
	leader := DialLeader(jobTrackers, applicant)
	defer leader.Close()
	return c.renew(func(key crypto.PublicKey) ([][]byte, error) {
		encoded, err := x509.MarshalPKIXPublicKey(key)
		if err != nil {
			return nil, err
		}
		return RenewCertificate.Call(ctx, leader, encoded)
	})
}

// Certify implements RenewCertificate, with a JobTracker's credentials.
func (c *Credentials) Certify(applicant Peer, encodedKey []byte) ([][]byte, error) {
	key, err := x509.ParsePKIXPublicKey(encodedKey)
	if err != nil {
		return nil, err
	}
	return c.vouch(applicant, key)
}

func (c *Credentials) vouch(daemon Peer, key crypto.PublicKey) ([][]byte, error) {
	der, err := c.warrant.sign(certificateFor(Peer{Name: daemon.Name, Role: daemon.Holder().Role, Issued: daemon.Issued}), key)
	return [][]byte{der, c.warrant.certificate.Raw}, err
}

func (c *Credentials) renew(certify func(crypto.PublicKey) ([][]byte, error)) error {
	key, err := newKey()
	if err != nil {
		return err
	}
	own := &tls.Certificate{PrivateKey: key}
	if own.Certificate, err = certify(key.Public()); err != nil {
		return err
	}
	if len(own.Certificate) == 0 {
		return errors.New("the JobTracker sent no certificate")
	}
	if own.Leaf, err = x509.ParseCertificate(own.Certificate[0]); err == nil {
		c.own.Store(own)
	}
	return err
}
