// Package httpport answers HTTP on a daemon's one port, beside howdah's own calls:
// health, readiness, metrics and, on a JobTracker, the web pages.
//
// It speaks in clear only on loopback. It answers only under its own names, and not
// to another site's pages. A route needs a user unless it is declared Open.
package httpport

import (
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// patience is how long a connection may stay silent, as it holds a descriptor.
	patience = 5 * time.Second
	// answerTime bounds a whole request.
	answerTime  = time.Minute
	maxBodySize = 4 << 10
)

// ErrAnonymous is the refusal of a request that has no user.
var ErrAnonymous = errors.New("show a user's certificate over HTTPS, or log in with the link that `howdah web` prints")

// A Route is something that a Site answers.
type Route struct {
	// Pattern is as for http.ServeMux, with a method.
	Pattern string
	// Open admits anybody, and gives Serve no user.
	Open  bool
	Serve func(http.ResponseWriter, *http.Request, rpc.Peer)
	// Refuse, if set, tells a caller that it is not a user.
	Refuse func(http.ResponseWriter, *http.Request, error)
}

// A Site is what one daemon answers over HTTP.
type Site struct {
	Self conf.Daemon
	Keys *rpc.Credentials
	// Audit, if set, hears of the refusal of anyone who showed who they are.
	Audit func(rpc.Event)
	// Session, if set, knows the user of a request that comes with no certificate.
	Session func(*http.Request) (rpc.Peer, error)
	// Public, if set, is shown to those who do not ask for the daemon by its role.
	Public *Certificate
	Routes []Route
	Log    logrus.FieldLogger
}

// Share serves the Site on a port, and returns a listener for howdah's own
// connections to it. Closing that ends both.
func (s *Site) Share(port net.Listener) net.Listener {
	calls, web := split(port, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		return s.tlsConfig(hello.ServerName), nil
	}})
	complaints := s.Log.WithFields(nil).WriterLevel(logrus.DebugLevel)
	server := &http.Server{
		Handler: s.Handler(), ErrorLog: stdlog.New(complaints, "", 0), DisableGeneralOptionsHandler: true,
		ReadTimeout: patience, WriteTimeout: answerTime, MaxHeaderBytes: 64 << 10,
	}
	go func() {
		defer complaints.Close()
		defer server.Close()
		_ = server.Serve(web) // which fails only once the port is closed
	}()
	return calls
}

func (s *Site) tlsConfig(serverName string) *tls.Config {
	config := s.Keys.ServerConfig()
	config.ClientAuth, config.NextProtos = tls.VerifyClientCertIfGiven, []string{"http/1.1"}
	if s.Public != nil && !rpc.IsRoleHost(serverName) {
		config.Certificates, config.GetCertificate = []tls.Certificate{*s.Public.current()}, nil
	}
	return config
}

// Handler returns the Site's routes, behind its guards.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range s.Routes {
		mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(route, w, r) })
	}
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
			"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		own := url.URL{Scheme: "https", Host: r.Host}
		if r.TLS == nil {
			own.Scheme = "http"
		}
		switch origin := r.Header.Get("Origin"); {
		case !s.isCalled(own.Hostname()):
			http.Error(w, fmt.Sprintf("this server is not called %q; use its IP address, its configured name, or one in %s",
				own.Hostname(), conf.WebCertificate.Name), http.StatusMisdirectedRequest)
		case origin != "" && origin != own.String():
			http.Error(w, "another site's pages may not call this one", http.StatusForbidden)
		case r.TLS == nil && !overLoopback(r):
			http.Redirect(w, r, "https://"+r.Host+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		default:
			mux.ServeHTTP(w, r)
		}
	}), maxBodySize)
}

// isCalled keeps out a page whose own name has been pointed at this server. Nobody
// can do that with an IP address, nor with localhost, which tunnels use.
func (s *Site) isCalled(host string) bool {
	return net.ParseIP(host) != nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.Self.Host()) ||
		rpc.IsRoleHost(host) || s.Public != nil && s.Public.current().Leaf.VerifyHostname(host) == nil
}

func overLoopback(r *http.Request) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.IsLoopback()
}

func (s *Site) serve(route Route, w http.ResponseWriter, r *http.Request) {
	if route.Open {
		route.Serve(w, r, rpc.Peer{})
		return
	}
	user, err := s.user(r)
	if rpc.IsDenied(err) && s.Audit != nil {
		s.Audit(rpc.Event{Peer: user, From: Sender(r), Action: route.Pattern, Err: err})
	}
	switch {
	case err == nil:
		route.Serve(w, r, user)
	case route.Refuse != nil:
		route.Refuse(w, r, err)
	default:
		http.Error(w, err.Error(), http.StatusUnauthorized)
	}
}

func (s *Site) user(r *http.Request) (peer rpc.Peer, err error) {
	switch {
	case r.TLS != nil && len(r.TLS.PeerCertificates) > 0:
		peer, err = s.Keys.PeerOf(*r.TLS)
	case s.Session != nil:
		peer, err = s.Session(r)
	default:
		err = ErrAnonymous
	}
	switch {
	case err != nil:
		return peer, err
	case peer.Role != rpc.RoleUser:
		return peer, rpc.Deny("%s is a %s, and this is for users", peer.Name, peer.Role)
	}
	return peer, s.Keys.Check(peer)
}

// Sender returns the address that a request came from.
func Sender(r *http.Request) net.Addr {
	address, _ := netip.ParseAddrPort(r.RemoteAddr) // which the server wrote
	return net.TCPAddrFromAddrPort(address)
}
