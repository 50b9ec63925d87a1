// Package rpc holds the contracts between howdah's processes, and the one
// wrapper around net/rpc that carries them.
//
// Each method is declared once, as a [Method] value that fixes its types, the
// role that may call it, its [Effect] and its deadline. A server binds it with [Handle], and
// a caller invokes it with [Method.Call]. Every method that crosses a network
// is safe to repeat, since a caller cannot know whether a lost call took effect.
//
// One port carries several kinds of [Stream]. A connection starts with mutual
// TLS, which establishes the caller's [Peer], and then a greeting that names
// the protocol version and the kind of stream.
package rpc

import (
	"context"
	"sync/atomic"
	"time"
)

// MaxPark is the longest that a server holds a call while it has nothing to say.
// Only a heartbeat in a large [Crowd] is held for longer.
const MaxPark = time.Second

const (
	// callTimeout is long enough for a busy machine. A [Leader] does not wait it
	// out before it looks for a silent JobTracker's successor.
	callTimeout = MaxPark + 4*time.Second
	// noTimeout is for inherited sockets, where a dead peer is noticed at once.
	noTimeout = 0
)

// A Method is one remote procedure.
type Method[Request, Reply any] struct {
	Declaration
	timeout time.Duration
}

// Empty is the request or reply of a method that needs none.
type Empty struct{}

// Response is what travels back. net/rpc turns errors into strings, so they go
// inside a successful reply; it also insists that this type is exported.
type Response[Reply any] struct {
	Reply Reply
	Err   *Error
}

// A Caller carries calls to a server: it is a *Client or a *Leader.
type Caller interface {
	// route picks the clients to try, perhaps several at once, and returns the
	// error of the try that settles the call. It takes a pointer to the request.
	route(ctx context.Context, request any, try tryFunc) error
	// heed takes a pointer to each reply, which may say how to call from now on.
	heed(reply any)
}

// A tryFunc makes one call to one server.
type tryFunc func(context.Context, *Client) error

// Call invokes the method. It fails with an *Error, or with ctx's own.
func (m Method[Request, Reply]) Call(ctx context.Context, via Caller, request Request) (reply Reply, err error) {
	var first atomic.Pointer[Reply]
	err = via.route(ctx, &request, func(ctx context.Context, c *Client) error {
		// Fresh for each try, since an abandoned call's reply may yet be written.
		response := new(Response[Reply])
		if err := c.exchange(ctx, m.Name, m.timeout, &request, response); err != nil {
			return err
		}
		if response.Err != nil {
			return response.Err
		}
		first.CompareAndSwap(nil, &response.Reply)
		return nil
	})
	if err != nil {
		return reply, err
	}
	via.heed(first.Load())
	return *first.Load(), nil
}
