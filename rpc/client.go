package rpc

import (
	"context"
	"errors"
	netrpc "net/rpc"
	"sync"
	"time"
)

// A Client calls one server. It connects when it must, and again after a
// failure. It is safe for concurrent use.
type Client struct {
	address string
	dial    Dialer

	mu      sync.Mutex
	current *connection // nil until the first call
}

// A connection is dialled apart from the call that wants it. A busy tracker gives
// up one call after another, and a slow handshake would otherwise never end.
type connection struct {
	// dialled is closed once there are calls, or else an err.
	dialled chan struct{}
	calls   *netrpc.Client
	err     error

	alive context.Context
	end   context.CancelCauseFunc
}

// Why a connection has ended.
var (
	errBroken   = errors.New("it broke")
	errHungUp   = errors.New("this end hung up")
	errTimedOut = errors.New("a call on it timed out")
)

// NewClient returns a Client for the server that dial reaches. The address
// identifies it in messages and redirects.
func NewClient(address string, dial Dialer) *Client { return &Client{address: address, dial: dial} }

// Close drops the connection, which fails the calls that are in flight.
func (c *Client) Close() {
	c.mu.Lock()
	conn := c.current
	c.mu.Unlock()
	if conn != nil {
		conn.close(errHungUp)
	}
}

func (*Client) heed(any) {}

func (c *Client) route(ctx context.Context, _ any, try tryFunc) error { return try(ctx, c) }

// exchange sends one request and waits for its response.
func (c *Client) exchange(ctx context.Context, method string, timeout time.Duration, request, response any) error {
	began := time.Now()
	conn, old := c.connect(timeout)
	err := conn.call(ctx, method, timeout, request, response)
	if err == nil || CodeOf(err) == Refused {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, rejected := errors.AsType[netrpc.ServerError](err); rejected || isCertificateError(err) {
		return Errorf(Refused, "%s: %v", c.address, err)
	}
	conn.close(errBroken)
	switch cause := context.Cause(conn.alive); {
	case errors.Is(cause, errTimedOut) || errors.Is(err, context.DeadlineExceeded):
		return Errorf(Unavailable, "%s did not answer within %v", c.address, timeout)
	case old && errors.Is(cause, errBroken) && timeout != noTimeout && time.Since(began) < lateness:
		// A connection to a server that has restarted fails at once, and proves nothing.
		return c.exchange(ctx, method, timeout, request, response)
	}
	return Errorf(Unavailable, "%s: %v", c.address, rootCause(err))
}

// connect starts a connection if there is none. An old one is dialled already.
func (c *Client) connect(timeout time.Duration) (conn *connection, old bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn = c.current; conn == nil || conn.alive.Err() != nil {
		conn = &connection{dialled: make(chan struct{})}
		conn.alive, conn.end = context.WithCancelCause(context.Background())
		c.current = conn
		go conn.open(c.dial, timeout)
		return conn, false
	}
	return conn, conn.isDialled()
}

func (conn *connection) open(dial Dialer, timeout time.Duration) {
	defer close(conn.dialled)
	ctx := conn.alive
	if timeout != noTimeout {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	raw, err := dial.Open(ctx, callStream)
	if conn.err = err; err != nil {
		conn.end(errBroken)
		return
	}
	conn.calls = netrpc.NewClientWithCodec(newCodec(raw, func() { conn.end(errBroken) }))
}

func (conn *connection) isDialled() bool {
	select {
	case <-conn.dialled:
		return true
	default:
		return false
	}
}

// call writes on its caller's goroutine. That blocks only if the server has stopped
// reading, and then until the connection is closed, as it is when the time is up.
func (conn *connection) call(ctx context.Context, method string, timeout time.Duration, request, response any) error {
	if timeout != noTimeout {
		defer time.AfterFunc(timeout, func() { conn.close(errTimedOut) }).Stop()
	}
	if !conn.isDialled() {
		select {
		case <-conn.dialled:
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if conn.err != nil {
		return conn.err
	}
	call := conn.calls.Go(method+endpointMethod, request, response, make(chan *netrpc.Call, 1))
	select {
	case <-call.Done:
		return call.Error
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (conn *connection) close(cause error) {
	conn.end(cause)
	if <-conn.dialled; conn.err == nil {
		conn.calls.Close()
	}
}

// rootCause drops the layers of a network error that only repeat the address.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Pause waits for d to pass, or for ctx to end. It is for backing off after a
// failure: whoever waits for an event parks a call instead.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
