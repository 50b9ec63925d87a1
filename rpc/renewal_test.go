package rpc

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"howdah/conf"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An estate is an authority and what it issues.
type estate struct {
	*Authority
	t *testing.T
}

func newEstate(t *testing.T) estate { return estate{must(NewAuthority(t.TempDir())), t} }

// keys issues a certificate that lasts so long or, with 0, for the usual time.
func (e estate) keys(role Role, name string, lifetime time.Duration) *Credentials {
	peer := Peer{Name: name, Role: role}
	if lifetime != 0 {
		peer.Expires = time.Now().Add(lifetime).UnixNano()
	}
	if err := e.Reissue(name, peer); err != nil {
		e.t.Fatal(err)
	}
	return must(LoadCredentials(e.home, name))
}

// jobTracker serves renewals, echoes to users, and a shuffle that sends back what it gets.
func (e estate) jobTracker(keys *Credentials) []conf.Daemon {
	s := echoServer(repeatBack)
	Handle(s, RenewCertificate, func(_ context.Context, from Peer, key []byte) ([][]byte, error) { return keys.Certify(from, key) })
	s.HandleStream(ShuffleStream, func(_ context.Context, conn net.Conn) { _, _ = io.Copy(conn, conn) })
	return []conf.Daemon{{Address: serveOnLoopback(e.t, s, keys)}}
}

func (e estate) shuffle(from *Credentials, to []conf.Daemon) (net.Conn, error) {
	conn, err := from.Dialer(to[0].Address, RoleJobTracker).Open(e.t.Context(), ShuffleStream)
	if err == nil {
		e.t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

func bounce(conn net.Conn) error {
	_, sent := conn.Write([]byte{1})
	_, received := conn.Read(make([]byte, 1))
	return errors.Join(sent, received)
}

func revocationOf(keys *Credentials) Revocations {
	return Revocations{keys.Self().Holder().String(): keys.Self().Issued}
}

func TestDaemonsThatWereOffPastTheirCertificatesComeBack(t *testing.T) {
	e := newEstate(t)
	server, tracker := e.jobTracker(e.keys(RoleJobTracker, "jt", -time.Hour)), e.keys(RoleTaskTracker, "tt", -time.Hour)
	if _, err := e.shuffle(tracker, server); err == nil || !tracker.Due() {
		t.Fatal("an expired certificate was taken")
	}
	before := tracker.Self()
	if err := tracker.Renew(t.Context(), server); err != nil || tracker.Due() {
		t.Fatal("it was not renewed:", err)
	}
	after := tracker.Self()
	if left := time.Until(time.Unix(0, after.Expires)); after.Holder() != before.Holder() || after.Issued != before.Issued || left > daemonLifetime {
		t.Errorf("%+v became %+v", before, after)
	}
	if err := bounce(must(e.shuffle(tracker, server))); err != nil {
		t.Error(err)
	}
}

func TestRevocationEndsStreamsAndRenewalsUntilAnotherKeyIsIssued(t *testing.T) {
	e := newEstate(t)
	leader, tracker := e.keys(RoleJobTracker, "jt", 0), e.keys(RoleTaskTracker, "tt", 0)
	server := e.jobTracker(leader)
	revocation := revocationOf(tracker)
	if err := tracker.Renew(t.Context(), server); err != nil {
		t.Fatal(err)
	}
	open := must(e.shuffle(tracker, server))
	leader.Learn(revocation)
	if bounce(open) == nil {
		t.Error("an open stream carried on")
	}
	wantFailure(t, tracker.Renew(t.Context(), server), Refused, "revoked")

	fresh := e.keys(RoleTaskTracker, "tt", 0)
	open = must(e.shuffle(fresh, server))
	if err := bounce(open); err != nil {
		t.Error(err)
	}
	if fresh.Learn(revocationOf(leader)); bounce(open) == nil {
		t.Error("a stream to a revoked server carried on")
	}
}

func TestWhatARevokedJobTrackerSignedIsRenewedByAnother(t *testing.T) {
	e := newEstate(t)
	old, successor, tracker := e.keys(RoleJobTracker, "old", 0), e.keys(RoleJobTracker, "new", 0), e.keys(RoleTaskTracker, "tt", 0)
	if err := tracker.Renew(t.Context(), e.jobTracker(old)); err != nil {
		t.Fatal(err)
	}
	server := e.jobTracker(successor)
	successor.Learn(revocationOf(old))
	if _, err := e.shuffle(tracker, server); err == nil {
		t.Fatal("it was taken")
	}
	<-tracker.Doubted()
	if err := tracker.Renew(t.Context(), server); err != nil {
		t.Fatal(err)
	}
	must(e.shuffle(tracker, server))
}

func TestAJobTrackerCannotSignForAUserOrAnotherJobTracker(t *testing.T) {
	e := newEstate(t)
	signing := e.keys(RoleJobTracker, "jt", 0)
	address := e.jobTracker(e.keys(RoleJobTracker, "leader", 0))[0].Address
	for _, peer := range []Peer{alice, {Name: "other", Role: RoleJobTracker}, {Name: "jt", Role: RoleJobTracker, Issued: signing.Self().Issued + 1}} {
		key := must(newKey())
		chain := must(signing.vouch(peer, key.Public()))
		keys := newCredentials(&tls.Certificate{Certificate: chain, PrivateKey: key, Leaf: must(x509.ParseCertificate(chain[0]))}, signing.authority)
		if conn, err := keys.Dialer(address, RoleJobTracker).Open(t.Context(), callStream); err == nil {
			conn.Close()
			t.Errorf("%+v was let in", peer)
		}
	}
}

func TestAUsersExpiryIsAnnouncedAndThenEnforced(t *testing.T) {
	e := newEstate(t)
	leader := e.keys(RoleJobTracker, "jt", 0)
	if notices := e.keys(RoleUser, "ann", 31*day).Notices(); len(notices) > 0 {
		t.Errorf("too early: %q", notices)
	}
	notices := e.keys(RoleUser, "ann", 29*day).Notices()
	if len(notices) != 1 {
		t.Fatalf("got %q", notices)
	}
	wantFailure(t, errors.New(notices[0]), 0, "`howdah admin renew user ann`")

	expired := e.keys(RoleUser, "ann", -time.Minute)
	_, err := echo.Call(t.Context(), DialLeader(e.jobTracker(leader), expired), "")
	wantFailure(t, err, Refused, "the user ann expired on")
	wantFailure(t, leader.Check(expired.Self()), Refused, "expired")
}

func TestAnExtendedAuthorityKeepsWhatItIssued(t *testing.T) {
	e := newEstate(t)
	e.keys(RoleJobTracker, "jt", 0)
	user := e.keys(RoleUser, "ann", 0)
	if err := must(OpenAuthority(e.home)).Extend(); err != nil {
		t.Fatal(err)
	}
	restarted := must(LoadCredentials(e.home, "jt"))
	if before := user.Cluster(); restarted.Cluster() != before || newEstate(t).keys(RoleUser, "ann", 0).Cluster() == before {
		t.Errorf("the cluster's name, %s, has changed or is another's too", before)
	}
	leader := DialLeader(e.jobTracker(restarted), user)
	defer leader.Close()
	wantEcho(t, leader, "hello", "hello")
}

func TestADaemonStartsOnlyWithItsOwnKey(t *testing.T) {
	e := newEstate(t)
	if err := e.Issue("tasktracker-2", Peer{Name: "tasktracker-1", Role: RoleTaskTracker}); err != nil {
		t.Fatal(err)
	}
	_, err := LoadDaemonCredentials(e.home, Holder{RoleTaskTracker, "tasktracker-2"})
	wantFailure(t, err, 0, "is the key of the tasktracker tasktracker-1")
}

func TestAJobTrackerReplacesWhatItSignedWhileItsClockWasAhead(t *testing.T) {
	e := newEstate(t)
	keys := e.keys(RoleJobTracker, "jt", 0)
	err := keys.renew(func(key crypto.PublicKey) ([][]byte, error) {
		template := certificateFor(keys.Self())
		template.NotBefore, template.NotAfter = time.Now().Add(100*day), time.Now().Add(107*day)
		der, err := x509.CreateCertificate(rand.Reader, template, keys.warrant.certificate, key, keys.warrant.key)
		return [][]byte{der, keys.warrant.certificate.Raw}, err
	})
	if err != nil {
		t.Fatal(err)
	}
	leader := DialLeader(e.jobTracker(keys), e.keys(RoleUser, "ann", 0))
	defer leader.Close()
	wantEcho(t, leader, "hello", "hello")
}
