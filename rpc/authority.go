package rpc

import (
	"crypto/ecdsa"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// An Authority issues a cluster's certificates. Only an administrator has its key.
type Authority struct {
	signer
	// home has its key and its register, and into is where Issue writes.
	home, into string
	// deliver runs the work of writing there.
	deliver func(work func() error) error
}

func authorityAt(dir string, s signer) *Authority {
	return &Authority{s, dir, dir, func(work func() error) error { return work() }}
}

// NewAuthority makes a certificate authority in dir. It overwrites nothing.
func NewAuthority(dir string) (*Authority, error) {
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	a := authorityAt(dir, signer{key: key})
	if err := create(filepath.Join(dir, authorityKeyFile), encodeKey(key)); err != nil {
		return nil, err
	}
	return a, a.certifyItself(create)
}

// OpenAuthority reads the authority that NewAuthority made in dir.
func OpenAuthority(dir string) (*Authority, error) {
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, AuthorityFile), filepath.Join(dir, authorityKeyFile))
	if err != nil {
		return nil, fmt.Errorf("cannot load the cluster's authority: %w; do this with the directory that `howdah init` made", err)
	}
	key, ok := pair.PrivateKey.(*ecdsa.PrivateKey)
	if !ok {
		return nil, fmt.Errorf("%s is not a key that `howdah init` made", filepath.Join(dir, authorityKeyFile))
	}
	return authorityAt(dir, signer{pair.Leaf, key}), nil
}

// In returns the same authority, issuing into another keys directory.
func (a *Authority) In(dir string) *Authority { return &Authority{a.signer, a.home, dir, a.deliver} }

// Through returns the same authority, which has deliver run its work on the directory
// that it issues into, so that this can be done with another account's rights.
func (a *Authority) Through(deliver func(work func() error) error) *Authority {
	return &Authority{a.signer, a.home, a.into, deliver}
}

// Extend starts the authority's lifetime anew. What it has issued stays valid.
func (a *Authority) Extend() error { return a.certifyItself(replace) }

// Expires returns the end of the authority's lifetime.
func (a *Authority) Expires() time.Time { return a.certificate.NotAfter }

// Signed reports whether credentials are of this authority's cluster.
func (a *Authority) Signed(c *Credentials) bool { return a.key.PublicKey.Equal(c.authority.PublicKey) }

func (a *Authority) certifyItself(write func(path string, content []byte) error) error {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "howdah authority"}, NotAfter: time.Now().Add(authorityLifetime),
		IsCA: true, BasicConstraintsValid: true, MaxPathLen: 1, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := signer{template, a.key}.sign(template, a.key.Public())
	if err != nil {
		return err
	}
	if a.certificate, err = x509.ParseCertificate(der); err != nil {
		return err
	}
	return write(filepath.Join(a.home, AuthorityFile), encodeBlock(certificateBlock, der))
}

// Issue writes the credentials with which holder proves to be peer, unless it has
// some. They last until peer.Expires or, if that is 0, for the role's usual time.
func (a *Authority) Issue(holder string, peer Peer) error { return a.issue(holder, peer, create) }

// Reissue is Issue for a holder that may have credentials, which it replaces.
func (a *Authority) Reissue(holder string, peer Peer) error { return a.issue(holder, peer, replace) }

func (a *Authority) issue(holder string, peer Peer, write func(path string, content []byte) error) error {
	key, err := newKey()
	if err != nil {
		return err
	}
	peer.Issued = time.Now().UnixNano()
	der, err := a.sign(certificateFor(peer), key.Public())
	if err != nil {
		return err
	}
	content := slices.Concat(encodeBlock(certificateBlock, der), encodeKey(key))
	if peer.Role != RoleUser {
		warrant, err := a.sign(warrantFor(peer), key.Public())
		if err != nil {
			return err
		}
		content = append(content, encodeBlock(warrantBlock, warrant)...)
	}
	if peer.Role == RoleJobTracker {
		sealingKey, err := a.sealingKey()
		if err != nil {
			return err
		}
		content = append(content, encodeBlock(sealingKeyBlock, sealingKey)...)
	}
	if err := a.deliver(func() error { return write(KeyFile(a.into, holder), content) }); err != nil {
		return err
	}
	return writeFile(filepath.Join(a.home, registerFile), os.O_APPEND, encodeBlock(certificateBlock, der))
}

// Introduce gives the directory that it issues into a copy of the authority's certificate.
func (a *Authority) Introduce() error {
	return a.deliver(func() error {
		return replace(filepath.Join(a.into, AuthorityFile), encodeBlock(certificateBlock, a.certificate.Raw))
	})
}

// sealingKey is derived, so that every JobTracker of the authority has the same.
func (a *Authority) sealingKey() ([]byte, error) {
	secret, err := a.key.Bytes()
	if err != nil {
		return nil, err
	}
	return hkdf.Key(sha256.New, secret, nil, sealingKeyBlock, SealingKeySize)
}

// Register lists, oldest first, what the authority in dir has issued. It is empty
// if the authority is elsewhere.
func Register(dir string) (issued []Peer, err error) {
	path := filepath.Join(dir, registerFile)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", path, err)
		}
		issued = append(issued, peerOf(certificate))
	}
	return issued, nil
}
