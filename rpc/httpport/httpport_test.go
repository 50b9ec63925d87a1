package httpport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite() *Site {
	return &Site{Self: conf.Daemon{Address: "master:7150"}, Log: logrus.New(), Routes: Monitoring(func() error { return nil })}
}

func TestNothingIsAnsweredInClearOffLoopback(t *testing.T) {
	for local, want := range map[string]int{"127.0.0.1": http.StatusOK, "::1": http.StatusOK, "192.0.2.1": http.StatusTemporaryRedirect} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(local)})
		answer := httptest.NewRecorder()
		newSite().Handler().ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "http://master:7150/healthz", nil))
		if to := answer.Header().Get("Location"); answer.Code != want || want != http.StatusOK && to != "https://master:7150/healthz" {
			t.Errorf("at %s, got %d and %q", local, answer.Code, to)
		}
	}
}

func load(t *testing.T, configured, own string) (*Certificate, error) {
	c, err := conf.FromValues(map[string]string{conf.WebCertificate.Name: configured})
	must(t, err)
	return LoadCertificate(c, newSite().Self, own, logrus.New())
}

func TestSelfSignedCertificateOutlastsARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "own.pem")
	first, err := load(t, "", path)
	must(t, err)
	second, err := load(t, "", path)
	must(t, err)
	must(t, second.current().Leaf.VerifyHostname("master"))
	if first.Fingerprint() == "" || first.Fingerprint() != second.Fingerprint() {
		t.Errorf("the fingerprint was %q, and is %q", first.Fingerprint(), second.Fingerprint())
	}
}

func TestOperatorsCertificateIsShownAndGivesTheSiteItsNames(t *testing.T) {
	dir, site := t.TempDir(), newSite()
	path := filepath.Join(dir, "operator.pem")
	if _, err := load(t, path, ""); err == nil || !strings.Contains(err.Error(), conf.WebCertificate.Name) {
		t.Errorf("with no such file, got %v", err)
	}
	must(t, selfSign(path, "howdah.example"))
	authority, err := rpc.NewAuthority(dir)
	must(t, err)
	must(t, authority.Issue("jt", rpc.Peer{Name: "jt", Role: rpc.RoleJobTracker}))
	site.Keys, err = rpc.LoadCredentials(dir, "jt")
	must(t, err)
	site.Public, err = load(t, path, "")
	must(t, err)
	port, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer site.Share(port).Close()

	trusted, err := os.ReadFile(path)
	must(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "howdah.example"}
	config.RootCAs.AppendCertsFromPEM(trusted)
	for host, want := range map[string]int{"howdah.example": http.StatusOK, "master:1": http.StatusOK, "other.example": http.StatusMisdirectedRequest} {
		request, err := http.NewRequest(http.MethodGet, "https://"+port.Addr().String()+"/healthz", nil)
		must(t, err)
		request.Host = host
		response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
		must(t, err)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("as %s, got %s", host, response.Status)
		}
	}
}
