package rpc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// keyring holds one cluster's credentials for each role.
type keyring map[Role]*Credentials

func newKeyring(t *testing.T, dir string) keyring {
	t.Helper()
	authority, err := NewAuthority(dir)
	if err != nil {
		t.Fatal(err)
	}
	keys := keyring{}
	for _, role := range []Role{RoleUser, RoleJobTracker, RoleTaskTracker} {
		if err := authority.Issue(string(role), Peer{Name: "some-" + string(role), Role: role}); err != nil {
			t.Fatal(err)
		}
		if keys[role], err = LoadCredentials(dir, string(role)); err != nil {
			t.Fatal(err)
		}
	}
	return keys
}

// serveOnLoopback serves s until the test ends, and returns its address.
func serveOnLoopback(t *testing.T, s *Server, keys *Credentials) string {
	t.Helper()
	listener, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan struct{})
	go func() {
		s.Serve(t.Context(), listener, keys)
		close(stopped)
	}()
	t.Cleanup(func() { <-stopped })
	return listener.Addr().String()
}

func TestCertificateSaysWhoCalls(t *testing.T) {
	keys := newKeyring(t, t.TempDir())
	whoAmI := func(_ context.Context, from Peer, _ string) (string, error) {
		return fmt.Sprint(from.Name, " ", from.Role), nil
	}
	address := serveOnLoopback(t, echoServer(whoAmI), keys[RoleJobTracker])

	wantEcho(t, clientOf(t, address, keys[RoleUser].Dialer(address, RoleJobTracker)), "", "some-user user")
	_, err := echo.Call(t.Context(), clientOf(t, address, keys[RoleTaskTracker].Dialer(address, RoleJobTracker)), "")
	wantFailure(t, err, Refused, "Echo is for the role user")
}

func TestServerTurnsAwayStrangers(t *testing.T) {
	ours, theirs := newKeyring(t, t.TempDir()), newKeyring(t, t.TempDir())
	for name, own := range map[string]*tls.Certificate{"another cluster's certificate": theirs[RoleUser].own.Load(), "no certificate": {Leaf: new(x509.Certificate)}} {
		t.Run(name, func(t *testing.T) {
			rejections := make(chan error, 1)
			s := echoServer(neverAsked(t))
			s.Rejected = func(_ net.Addr, cause error) { rejections <- cause }
			address := serveOnLoopback(t, s, ours[RoleJobTracker])

			stranger := newCredentials(own, ours[RoleUser].authority)
			if _, err := echo.Call(t.Context(), clientOf(t, address, stranger.Dialer(address, RoleJobTracker)), ""); err == nil {
				t.Fatal("the call succeeded")
			}
			if cause := <-rejections; !strings.Contains(cause.Error(), "certificate") {
				t.Errorf("turned away because %v", cause)
			}
		})
	}
}

func TestClientChecksTheServer(t *testing.T) {
	ours, theirs := newKeyring(t, t.TempDir()), newKeyring(t, t.TempDir())
	for name, server := range map[string]*Credentials{
		"another cluster's JobTracker": theirs[RoleJobTracker], "a TaskTracker": ours[RoleTaskTracker], "a user": ours[RoleUser],
	} {
		t.Run(name, func(t *testing.T) {
			address := serveOnLoopback(t, echoServer(neverAsked(t)), server)
			_, err := echo.Call(t.Context(), clientOf(t, address, ours[RoleUser].Dialer(address, RoleJobTracker)), "")
			wantFailure(t, err, Refused, "not a jobtracker of the cluster")
		})
	}
}

func TestEachStreamAdmitsOneRole(t *testing.T) {
	keys := newKeyring(t, t.TempDir())
	admitted := map[Stream]Role{RaftStream: RoleJobTracker, ShuffleStream: RoleTaskTracker}
	s := new(Server)
	for stream := range admitted {
		s.HandleStream(stream, func(ctx context.Context, _ net.Conn) { <-ctx.Done() })
	}
	address := serveOnLoopback(t, s, keys[RoleJobTracker])
	for stream, owner := range admitted {
		for role, caller := range keys {
			conn, err := caller.Dialer(address, RoleJobTracker).Open(t.Context(), stream)
			if err == nil {
				conn.Close()
			}
			if (err == nil) != (role == owner) {
				t.Errorf("a %s opening stream %d got %v", role, stream, err)
			}
		}
	}
}

func TestKeysArePrivateAndNeverOverwritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "keys")
	newKeyring(t, dir)
	for _, name := range []string{".", authorityKeyFile, "user.pem"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if _, err := NewAuthority(dir); !os.IsExist(err) {
		t.Errorf("a second authority got %v", err)
	}
}

func TestMissingKeyIsNamed(t *testing.T) {
	_, err := LoadCredentials(t.TempDir(), "tasktracker-9")
	wantFailure(t, err, 0, "tasktracker-9.pem")
}

func TestTakenPortIsNamed(t *testing.T) {
	holder, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	_, err = Listen(holder.Addr().String())
	wantFailure(t, err, 0, holder.Addr().String()+": the port is already in use")
}
