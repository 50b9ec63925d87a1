package httpport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
)

// A Certificate is what browsers are shown. Its file may be replaced.
//
// A daemon's own will not do: it names no host, and changes every few days, which
// would teach people to click through warnings.
type Certificate struct {
	path string
	// selfSignedFor is the daemon, if the certificate is not the operator's.
	selfSignedFor *conf.Daemon
	log           logrus.FieldLogger

	mu     sync.Mutex
	latest *tls.Certificate // the last that could be read
	readAt time.Time
}

// LoadCertificate reads the operator's. If none is configured, the daemon signs one
// itself, and keeps it at ownPath.
func LoadCertificate(c *conf.Config, self conf.Daemon, ownPath string, log logrus.FieldLogger) (*Certificate, error) {
	public := &Certificate{path: ownPath, selfSignedFor: &self, log: log}
	if conf.WebCertificate.Get(c) != "" {
		public = &Certificate{path: conf.PathKey{Key: conf.WebCertificate}.Get(c), log: log}
	}
	return public, public.read()
}

func (c *Certificate) read() error {
	c.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(c.path, c.path)
	if self := c.selfSignedFor; self != nil && (err != nil || c.readAt.After(pair.Leaf.NotAfter) || pair.Leaf.Subject.CommonName != self.Host()) {
		if err := selfSign(c.path, self.Host()); err != nil {
			return fmt.Errorf("cannot make a certificate for the web pages: %w", err)
		}
		pair, err = tls.LoadX509KeyPair(c.path, c.path)
	}
	if err != nil {
		return fmt.Errorf("cannot load %s: %w; %s names one PEM file with both the certificates and the key", c.path, err, conf.WebCertificate.Name)
	}
	c.latest = &pair
	return nil
}

func selfSign(path, host string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: host, Organization: []string{"howdah"}},
		// Safari trusts none that lasts much longer.
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(2, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, keyErr); err != nil {
		return err
	}
	return os.WriteFile(path, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...), 0o600)
}

func (c *Certificate) current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) > time.Minute {
		if err := c.read(); err != nil {
			c.log.WithError(err).Warn("the web pages keep their last certificate")
		}
	}
	return c.latest
}

// Fingerprint returns the SHA-256 of a self-signed Certificate, and else "".
func (c *Certificate) Fingerprint() string {
	if c.selfSignedFor == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(c.current().Leaf.Raw))
}
