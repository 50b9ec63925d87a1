package rpc

import (
	"context"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Credentials prove who a process is, and say whom it trusts. They are safe for
// concurrent use.
type Credentials struct {
	authority *x509.Certificate
	trusted   *x509.CertPool
	// warrant renews own. A user has none.
	warrant signer
	// doubted says that a server has turned own away.
	doubted chan struct{}

	// changing is held by whoever replaces one of these two.
	changing sync.Mutex
	own      atomic.Pointer[tls.Certificate]
	revoked  atomic.Pointer[revocationList]
}

func newCredentials(own *tls.Certificate, authority *x509.Certificate) *Credentials {
	c := &Credentials{authority: authority, trusted: x509.NewCertPool(), doubted: make(chan struct{}, 1)}
	c.trusted.AddCert(authority)
	c.own.Store(own)
	c.revoked.Store(new(revocationList))
	return c
}

// LoadCredentials reads the credentials of a daemon, or of UserHolder.
func LoadCredentials(dir, holder string) (*Credentials, error) {
	path, authorityPath := KeyFile(dir, holder), filepath.Join(dir, AuthorityFile)
	var own tls.Certificate
	content, err := os.ReadFile(path)
	if err == nil {
		own, err = tls.X509KeyPair(content, content)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the key of %s from %s: %w; an administrator makes one with `howdah admin issue`", holder, path, rootCause(err))
	}
	trusted, err := os.ReadFile(authorityPath)
	if err != nil {
		return nil, fmt.Errorf("cannot load the cluster's certificate authority: %w", err)
	}
	authority, err := x509.ParseCertificate(findBlock(trusted, certificateBlock))
	if err != nil {
		return nil, fmt.Errorf("%s holds no certificate; restore it from another host of the cluster", authorityPath)
	}
	if own.Leaf.CheckSignatureFrom(authority) != nil {
		return nil, fmt.Errorf("%s and %s belong to different clusters", path, authorityPath)
	}
	c := newCredentials(&own, authority)
	if c.Self().Role == RoleUser {
		return c, nil
	}
	c.warrant.key, _ = own.PrivateKey.(*ecdsa.PrivateKey)
	if c.warrant.certificate, err = x509.ParseCertificate(findBlock(content, warrantBlock)); err != nil || c.warrant.key == nil {
		return nil, fmt.Errorf("%s is not whole; copy it again, or make another with `howdah admin renew`", path)
	}
	return c, nil
}

// LoadDaemonCredentials is LoadCredentials for a daemon, whose file must be its own.
func LoadDaemonCredentials(dir string, daemon Holder) (*Credentials, error) {
	c, err := LoadCredentials(dir, daemon.Name)
	if err == nil && c.Self().Holder() != daemon {
		return nil, fmt.Errorf("%s is the key of the %v; make this daemon's own with `howdah admin renew %v`", KeyFile(dir, daemon.Name), c.Self().Holder(), daemon)
	}
	return c, err
}

// LoadSealer reads the sealing key from a JobTracker's credentials.
func LoadSealer(dir, holder string) (Sealer, error) {
	content, err := os.ReadFile(KeyFile(dir, holder))
	if err != nil {
		return Sealer{}, err
	}
	if key := findBlock(content, sealingKeyBlock); key != nil {
		return NewSealer(key)
	}
	return Sealer{}, fmt.Errorf("%s holds no sealing key; copy the JobTracker's whole file from the directory that `howdah init` made", KeyFile(dir, holder))
}

// Self returns who the credentials say that this process is.
func (c *Credentials) Self() Peer { return peerOf(c.own.Load().Leaf) }

// Cluster returns a short name for the authority, which stays when that is extended.
func (c *Credentials) Cluster() string {
	sum := sha256.Sum256(c.authority.RawSubjectPublicKeyInfo)
	return fmt.Sprintf("%x", sum[:4])
}

// Dialer returns a Dialer for the daemon at address, which must prove its role.
// Certificates name roles and not hosts, so a daemon may move.
func (c *Credentials) Dialer(address string, role Role) Dialer {
	dialer := tls.Dialer{
		Config: &tls.Config{
			MinVersion:           tls.VersionTLS13,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.Certificate() },
			NextProtos:           []string{Protocol},
			RootCAs:              c.trusted,
			ServerName:           role.serverName(),
		},
	}
	return func(ctx context.Context) (net.Conn, error) {
		if err := c.expired(); err != nil {
			return nil, err
		}
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if isCertificateError(err) {
			err = fmt.Errorf("not a %s of the cluster that these keys belong to: %w", role, err)
		}
		if err != nil {
			return nil, err
		}
		secure, _ := conn.(*tls.Conn) // as a tls.Dialer promises
		server, issuer, err := identify(secure.ConnectionState().VerifiedChains[0])
		if err != nil {
			conn.Close()
			return nil, err
		}
		return c.guard(conn, server, issuer), nil
	}
}

// ServerConfig returns new settings for a port that demands a certificate.
func (c *Credentials) ServerConfig() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		GetCertificate:         func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.Certificate() },
		ClientCAs:              c.trusted,
		ClientAuth:             tls.RequireAndVerifyClientCert,
		SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) (err error) {
			if len(state.VerifiedChains) > 0 {
				_, err = c.PeerOf(state)
			}
			return err
		},
	}
}

// PeerOf returns the caller whom a handshake verified. They may have been revoked,
// which is for Check to tell them.
func (c *Credentials) PeerOf(state tls.ConnectionState) (Peer, error) {
	if len(state.VerifiedChains) == 0 {
		return Peer{}, errors.New("the caller showed no certificate")
	}
	peer, issuer, err := identify(state.VerifiedChains[0])
	if err == nil && c.isRevoked(issuer) {
		return Peer{}, fmt.Errorf("the certificate of %s was signed by %s, which is revoked", peer.Name, issuer.Name)
	}
	return peer, err
}

// Check says why a peer that was verified earlier is no longer welcome, or nil.
func (c *Credentials) Check(peer Peer) error {
	if c.isRevoked(peer) {
		return Deny("the certificate of %s has been revoked; an administrator makes another with `howdah admin renew %v`", peer.Name, peer.Holder())
	}
	// A daemon's connection outlasts the certificate that it has since renewed.
	if end := time.Unix(0, peer.Expires); peer.Role == RoleUser && peer.Expires != 0 && time.Now().After(end) {
		return Deny("%s", ExpiryNotice(peer.Holder(), end))
	}
	return nil
}

func isCertificateError(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}
