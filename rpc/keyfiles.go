package rpc

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
)

// Files in a keys directory. Each holder's NAME.pem has its certificate and key.
const (
	// AuthorityFile has the certificate that everyone trusts.
	AuthorityFile    = "authority.crt"
	authorityKeyFile = "authority.key"
	// registerFile has a copy of each certificate that the authority has issued.
	registerFile = "issued.crt"
	// UserHolder is the holder whose file the command line presents.
	UserHolder = "user"
)

// The types of block in a holder's file, beside its keys.
const (
	certificateBlock = "CERTIFICATE"
	warrantBlock     = "HOWDAH WARRANT"
)

// KeyFile returns the path of a holder's credentials.
func KeyFile(dir, holder string) string { return filepath.Join(dir, holder+".pem") }

func encodeBlock(kind string, content []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})
}

func encodeKey(key *ecdsa.PrivateKey) []byte {
	der, _ := x509.MarshalPKCS8PrivateKey(key) // which cannot fail for a key from newKey
	return encodeBlock("PRIVATE KEY", der)
}

// findBlock returns nil if there is none of that kind.
func findBlock(content []byte, kind string) []byte {
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind {
			return block.Bytes
		}
	}
	return nil
}

func create(path string, content []byte) error { return writeFile(path, os.O_EXCL, content) }

func replace(path string, content []byte) error {
	draft := path + "." + rand.Text()
	defer func() { _ = os.Remove(draft) }() // if it is still there
	if err := create(draft, content); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func writeFile(path string, flag int, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
