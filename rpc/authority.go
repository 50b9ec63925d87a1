package rpc

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"time"
)

const (
	certificateLifetime = 10 * 365 * 24 * time.Hour
	clockSkew           = 24 * time.Hour
)

// An Authority issues a cluster's certificates into a keys directory.
type Authority struct {
	dir         string
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes a certificate authority in dir. It overwrites nothing.
func NewAuthority(dir string) (*Authority, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	key, keyPEM, err := newKey()
	if err != nil {
		return nil, err
	}
	a := &Authority{dir: dir, key: key, certificate: &x509.Certificate{
		Subject:               pkix.Name{CommonName: "howdah authority"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
		KeyUsage:              x509.KeyUsageCertSign,
	}}
	certificatePEM, err := a.sign(a.certificate, key)
	if err != nil {
		return nil, err
	}
	if err := a.write(authorityKeyFile, keyPEM); err != nil {
		return nil, err
	}
	return a, a.write(authorityFile, certificatePEM)
}

// Issue writes the credentials with which holder proves to be peer.
func (a *Authority) Issue(holder string, peer Peer) error {
	key, keyPEM, err := newKey()
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: peer.Name, OrganizationalUnit: []string{string(peer.Role)}},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if peer.Administrator {
		template.Subject.Organization = []string{string(RoleAdministrator)}
	}
	if peer.Role != RoleUser {
		template.DNSNames = []string{peer.Role.serverName()}
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	certificatePEM, err := a.sign(template, key)
	if err != nil {
		return err
	}
	content := append(certificatePEM, keyPEM...)
	if peer.Role == RoleJobTracker {
		sealingKey, err := a.sealingKey()
		if err != nil {
			return err
		}
		content = append(content, pem.EncodeToMemory(&pem.Block{Type: sealingKeyBlock, Bytes: sealingKey})...)
	}
	return a.write(holder+".pem", content)
}

// sealingKey is derived, so that every JobTracker of the authority has the same.
func (a *Authority) sealingKey() ([]byte, error) {
	secret, err := a.key.Bytes()
	if err != nil {
		return nil, err
	}
	return hkdf.Key(sha256.New, secret, nil, sealingKeyBlock, SealingKeySize)
}

func (a *Authority) sign(template *x509.Certificate, holder *ecdsa.PrivateKey) ([]byte, error) {
	template.NotBefore = time.Now().Add(-clockSkew)
	template.NotAfter = time.Now().Add(certificateLifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, holder.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

func (a *Authority) write(name string, content []byte) error {
	file, err := os.OpenFile(filepath.Join(a.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

func newKey() (*ecdsa.PrivateKey, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}
