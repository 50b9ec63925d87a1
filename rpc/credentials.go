package rpc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
)

// Files in a keys directory. Each holder's NAME.pem has its certificate and key.
const (
	authorityFile    = "authority.crt"
	authorityKeyFile = "authority.key"
	// UserHolder is the holder whose file the command line presents.
	UserHolder = "user"
)

// Credentials prove who a process is, and say whom it trusts.
type Credentials struct {
	own       tls.Certificate
	authority *x509.CertPool
}

// LoadCredentials reads the credentials of a daemon, or of UserHolder.
func LoadCredentials(dir, holder string) (*Credentials, error) {
	path := filepath.Join(dir, holder+".pem")
	own, err := tls.LoadX509KeyPair(path, path)
	if err != nil {
		return nil, fmt.Errorf("cannot load the key of %s from %s: %w; copy it from the directory that `howdah init` made, which has keys for the daemons that it was asked for", holder, path, rootCause(err))
	}
	path = filepath.Join(dir, authorityFile)
	trusted, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot load the cluster's certificate authority: %w", err)
	}
	authority := x509.NewCertPool()
	if !authority.AppendCertsFromPEM(trusted) {
		return nil, fmt.Errorf("%s holds no certificate; restore it from another host of the cluster", path)
	}
	return &Credentials{own: own, authority: authority}, nil
}

// LoadSealer reads the sealing key from a JobTracker's credentials.
func LoadSealer(dir, holder string) (Sealer, error) {
	path := filepath.Join(dir, holder+".pem")
	content, err := os.ReadFile(path)
	if err != nil {
		return Sealer{}, err
	}
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == sealingKeyBlock {
			return NewSealer(block.Bytes)
		}
	}
	return Sealer{}, fmt.Errorf("%s holds no sealing key; copy the JobTracker's whole file from the directory that `howdah init` made", path)
}

// Dialer returns a Dialer for the daemon at address, which must prove its role.
// Certificates name roles and not hosts, so a daemon may move.
func (c *Credentials) Dialer(address string, role Role) Dialer {
	dialer := tls.Dialer{
		NetDialer: &net.Dialer{Timeout: handshakeTimeout},
		Config: &tls.Config{
			MinVersion:   tls.VersionTLS13,
			Certificates: []tls.Certificate{c.own},
			RootCAs:      c.authority,
			ServerName:   role.serverName(),
		},
	}
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if isCertificateError(err) {
			err = fmt.Errorf("not a %s of the cluster that these keys belong to: %w", role, err)
		}
		return conn, err
	}
}

func (c *Credentials) serverConfig() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{c.own},
		ClientCAs:              c.authority,
		ClientAuth:             tls.RequireAndVerifyClientCert,
		SessionTicketsDisabled: true,
	}
}

func (r Role) serverName() string { return string(r) + ".howdah.invalid" }

func peerOf(verified *x509.Certificate) Peer {
	peer := Peer{Name: verified.Subject.CommonName, Administrator: slices.Contains(verified.Subject.Organization, string(RoleAdministrator))}
	if units := verified.Subject.OrganizationalUnit; len(units) == 1 {
		peer.Role = Role(units[0])
	}
	return peer
}

func isCertificateError(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}
