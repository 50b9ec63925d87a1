package rpc

import (
	"context"
	netrpc "net/rpc"
	"runtime"
)

// An origin is the connection that a request came over.
type origin struct {
	ctx  context.Context
	peer Peer
}

// Arrival is a request with its origin, of which net/rpc would tell a handler
// nothing. It insists that this type is exported.
type Arrival[Request any] struct {
	origin
	request Request
}

// An arrival is an *Arrival of any type.
type arrival interface {
	from(origin) (request any)
}

func (a *Arrival[Request]) from(o origin) any {
	a.origin = o
	return &a.request
}

// A serverCodec marks each request with its origin, so that one net/rpc server can
// answer every connection.
type serverCodec struct {
	*codec
	origin
}

func (c *serverCodec) ReadRequestBody(body any) error {
	if a, wanted := body.(arrival); wanted {
		body = a.from(c.origin)
	}
	return c.decode(body)
}

// endpoint gives a handler the shape that net/rpc looks for.
type endpoint[Request, Reply any] func(context.Context, Peer, Request) (Reply, error)

const endpointMethod = ".Serve"

func (handle endpoint[Request, Reply]) Serve(a *Arrival[Request], response *Response[Reply]) error {
	growStack()
	reply, err := handle(a.ctx, a.peer, a.request)
	*response = Response[Reply]{Reply: reply, Err: portable(err)}
	return nil
}

// growStack has a request's new goroutine outgrow its first stack while there are few
// frames to move. Deep in the handler, that would cost a tenth of a heartbeat.
//
//go:noinline
func growStack() {
	var frame [4 << 10]byte
	runtime.KeepAlive(&frame)
}

func register[Request, Reply any](server *netrpc.Server, name string, handle endpoint[Request, Reply]) {
	if err := server.RegisterName(name, handle); err != nil {
		panic(err) // the method has a handler already
	}
}
