package web

import (
	"crypto/rand"
	"crypto/sha256"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"howdah/rpc"
	"howdah/rpc/httpport"
)

const (
	sessionLifetime = 24 * time.Hour
	// maxPasses is how many unused links, and how many sessions, one user may have.
	maxPasses = 64
	// proofHeader carries the half of a session that is not in its cookie.
	proofHeader = "X-Howdah-Proof"
)

// Logins turn a link into a session. The zero Logins has none.
//
// A browser sends a cookie to every port of a host, where another user may be
// listening. So a session is two secrets: the cookie, which no script can read, and
// a proof in the page's local storage, which no other port can. Both are kept only
// in memory, so they are void by the time that anyone else could take this port.
type Logins struct{ tickets, sessions passes }

// Ticket returns the path of a link that logs a user in, once. The secret is its
// fragment, which no proxy logs and no preview fetches.
func (l *Logins) Ticket(user rpc.Peer) string {
	ticket := rand.Text()
	l.tickets.add(ticket, user, rpc.LoginLifetime)
	return "/#login=" + ticket
}

// Session returns the user whose browser made a request.
func (l *Logins) Session(r *http.Request) (rpc.Peer, error) {
	for _, secret := range secretsIn(r) {
		if user, ok := l.sessions.find(secret, false); ok {
			return user, nil
		}
	}
	return rpc.Peer{}, httpport.ErrAnonymous
}

// secretsIn has more than one if another port has set a cookie of the same name.
func secretsIn(r *http.Request) (secrets []string) {
	for _, c := range r.CookiesNamed(cookie(r, "", 0).Name) {
		secrets = append(secrets, c.Value+" "+r.Header.Get(proofHeader))
	}
	return secrets
}

func (l *Logins) logIn(w http.ResponseWriter, r *http.Request, _ rpc.Peer) {
	user, ok := l.tickets.find(r.PostFormValue("ticket"), true)
	if !ok {
		http.Error(w, "This link has been used, has expired, or is for another JobTracker.", http.StatusUnauthorized)
		return
	}
	value, proof := rand.Text(), rand.Text()
	l.sessions.add(value+" "+proof, user, sessionLifetime)
	http.SetCookie(w, cookie(r, value, sessionLifetime))
	_, _ = io.WriteString(w, proof) // the caller may have gone
}

func (l *Logins) logOut(w http.ResponseWriter, r *http.Request, _ rpc.Peer) {
	for _, secret := range secretsIn(r) {
		l.sessions.find(secret, true)
	}
	http.SetCookie(w, cookie(r, "", -time.Second))
}

// cookie is named after the port, so that one host's JobTrackers keep theirs apart.
func cookie(r *http.Request, value string, lifetime time.Duration) *http.Cookie {
	_, port, _ := net.SplitHostPort(r.Host)
	return &http.Cookie{
		Name: "howdah" + port, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil,
	}
}

// passes are secrets that each stand for a user, for a time. They are looked up by
// their hashes, so that the time which that takes tells nothing.
type passes struct {
	mu  sync.Mutex
	all map[digest]pass
}

type digest = [sha256.Size]byte

type pass struct {
	user    rpc.Peer
	expires time.Time
}

// add drops the user's oldest, if there are too many.
func (p *passes) add(secret string, user rpc.Peer, lifetime time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all == nil {
		p.all = map[digest]pass{}
	}
	now := time.Now()
	maps.DeleteFunc(p.all, func(_ digest, old pass) bool { return now.After(old.expires) })
	var oldest digest
	count := 0
	for key, old := range p.all {
		if old.user.Name == user.Name {
			if count++; count == 1 || old.expires.Before(p.all[oldest].expires) {
				oldest = key
			}
		}
	}
	if count == maxPasses {
		delete(p.all, oldest)
	}
	p.all[sha256.Sum256([]byte(secret))] = pass{user, now.Add(lifetime)}
}

func (p *passes) find(secret string, remove bool) (rpc.Peer, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := sha256.Sum256([]byte(secret))
	found := p.all[key]
	if remove {
		delete(p.all, key)
	}
	return found.user, time.Now().Before(found.expires)
}
