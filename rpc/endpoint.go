package rpc

import (
	"context"
	netrpc "net/rpc"
)

// An origin is the connection that a request came over.
type origin struct {
	ctx  context.Context
	peer Peer
}

// Arrival is a request with its origin, of which net/rpc would tell a handler
// nothing. It insists that this type is exported.
type Arrival[Request any] struct {
	*origin
	request Request
}

// An arrival is an *Arrival of any type.
type arrival interface {
	from(*origin) (request any)
}

func (a *Arrival[Request]) from(o *origin) any {
	a.origin = o
	return &a.request
}

// A serverCodec marks each request with its origin, so that one net/rpc server can
// answer every connection.
type serverCodec struct {
	*codec
	origin
	server *netrpc.Server
}

// ReadRequestHeader itself serves the heartbeats that have results. They are most of a
// busy leader's calls and are never parked, so the connection can wait for them. A
// goroutine each, with its stack to grow, would add a tenth to their cost.
func (c *serverCodec) ReadRequestHeader(h *netrpc.Request) error {
	for {
		prompt, err := c.receive(&h.Seq, &h.ServiceMethod)
		if err != nil || !prompt || c.peer.Role != RoleTaskTracker {
			return err
		}
		_ = c.server.ServeRequest(&begun{c, h}) // which tells the caller of any error
	}
}

// begun is a serverCodec that has read a request's header already.
type begun struct {
	*serverCodec
	header *netrpc.Request
}

func (b *begun) ReadRequestHeader(h *netrpc.Request) error {
	h.Seq, h.ServiceMethod = b.header.Seq, b.header.ServiceMethod
	return nil
}

func (c *serverCodec) ReadRequestBody(body any) error {
	if a, wanted := body.(arrival); wanted {
		body = a.from(&c.origin)
	}
	return c.decode(body)
}

// endpoint gives a handler the shape that net/rpc looks for.
type endpoint[Request, Reply any] func(context.Context, Peer, Request) (Reply, error)

const endpointMethod = ".Serve"

func (handle endpoint[Request, Reply]) Serve(a *Arrival[Request], response *Response[Reply]) error {
	reply, err := handle(a.ctx, a.peer, a.request)
	*response = Response[Reply]{Reply: reply, Err: portable(err)}
	return nil
}

func register[Request, Reply any](server *netrpc.Server, name string, handle endpoint[Request, Reply]) {
	if err := server.RegisterName(name, handle); err != nil {
		panic(err) // the method has a handler already
	}
}
