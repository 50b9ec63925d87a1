package rpc

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"net"
	netrpc "net/rpc"
	"sync"
	"time"

	"howdah/rpc/pack"
)

// MaxMessageSize caps one request or reply.
const MaxMessageSize = 64 << 20

const (
	frameHeaderSize = 4
	// writeTimeout is the least time that a write is given.
	writeTimeout = 20 * time.Second
	// leastRead holds most heartbeats.
	leastRead = 1 << 10
	// mostKept is the largest buffer that a connection keeps between messages.
	mostKept = 4 << 20
)

// codec speaks in frames, so that a message's size is known and checked before any
// of it is decoded. It serves as either end of a net/rpc connection.
//
// A frame has the call's number, its method or its errors, whether it is sure of a
// prompt answer, and then a body, which is packed or else gob. gob keeps tables for each
// connection, at great cost in a crowd, so it starts with the first body that needs it.
type codec struct {
	conn net.Conn
	// ended is called when the connection can carry no more, before any call learns so.
	ended func()

	received bytes.Buffer
	in       pack.Coder // the rest of the latest frame
	gobIn    bytes.Reader
	decoder  *gob.Decoder

	writing sync.Mutex
	out     pack.Coder
	encoder *gob.Encoder
	// renewed is when the deadline for writes was last set.
	renewed time.Time
}

// A response is a *Response of any type.
type response interface {
	parts() (failure **Error, reply any)
}

func (r *Response[Reply]) parts() (**Error, any) { return &r.Err, &r.Reply }

func newCodec(conn net.Conn, ended func()) *codec { return &codec{conn: conn, ended: ended} }

func (c *codec) WriteRequest(h *netrpc.Request, body any) error {
	return c.send(h.Seq, h.ServiceMethod, body)
}

func (c *codec) WriteResponse(h *netrpc.Response, body any) error {
	if h.Error != "" {
		body = &Response[Empty]{}
	}
	return c.send(h.Seq, h.Error, body)
}

func (c *codec) ReadResponseHeader(h *netrpc.Response) error {
	_, err := c.receive(&h.Seq, &h.Error)
	return err
}

func (c *codec) ReadResponseBody(body any) error {
	failure, reply := new(*Error), any(nil)
	if r, wanted := body.(response); wanted {
		failure, reply = r.parts()
	}
	pack.Optional(&c.in, failure, (*Error).pack)
	return c.decode(reply)
}

func (c *codec) Close() error {
	c.ended()
	return c.conn.Close()
}

// send writes one frame. A failure may leave the two ends with different ideas of
// gob's types, so it closes the connection.
func (c *codec) send(number uint64, text string, body any) (err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	defer func() {
		if err != nil {
			c.Close()
		}
	}()

	c.out.Bytes = append(c.out.Bytes[:0], make([]byte, frameHeaderSize)...)
	pack.Int(&c.out, &number)
	pack.Text(&c.out, &text)
	prompt := hasResult(body)
	pack.Bool(&c.out, &prompt)
	if r, ok := body.(response); ok {
		var failure **Error
		failure, body = r.parts()
		pack.Optional(&c.out, failure, (*Error).pack)
	}
	if err := c.encode(body); err != nil {
		return err
	}
	size := len(c.out.Bytes) - frameHeaderSize
	if size > MaxMessageSize {
		return tooLarge(size)
	}
	binary.BigEndian.PutUint32(c.out.Bytes, uint32(size))
	if time.Since(c.renewed) > writeTimeout { // so that few writes move a timer
		c.renewed = time.Now()
		if err := c.conn.SetWriteDeadline(c.renewed.Add(2 * writeTimeout)); err != nil {
			return err
		}
	}
	if _, err = c.conn.Write(c.out.Bytes); size > mostKept {
		c.out.Bytes = nil
	}
	return err
}

func (c *codec) encode(body any) error {
	fields, packed := asPacker(body)
	if pack.Bool(&c.out, &packed); packed {
		fields.pack(&c.out)
		return nil
	}
	if c.encoder == nil {
		c.encoder = gob.NewEncoder(&c.out)
	}
	return c.encoder.Encode(body)
}

// decode takes a nil body for one that nobody wants.
func (c *codec) decode(body any) error {
	var packed bool
	if pack.Bool(&c.in, &packed); !packed {
		if c.gobIn.Reset(c.in.Bytes); c.decoder == nil {
			c.decoder = gob.NewDecoder(&c.gobIn)
		}
		return c.decoder.Decode(body)
	}
	if fields, ok := asPacker(body); ok {
		fields.pack(&c.in)
	} else if body != nil {
		c.in.Reject()
	}
	return c.in.Err()
}

// receive reads the next frame, and decodes what comes before its body.
func (c *codec) receive(number *uint64, text *string) (prompt bool, err error) {
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if c.received.Len() == 0 && c.received.Cap() > mostKept {
		c.received, c.in, c.gobIn = bytes.Buffer{}, pack.Coder{}, bytes.Reader{}
	}
	header, err := c.read(frameHeaderSize)
	if err != nil {
		return false, err
	}
	size := int(binary.BigEndian.Uint32(header))
	if size > MaxMessageSize {
		return false, tooLarge(size)
	}
	frame, err := c.read(size)
	if err != nil {
		return false, err
	}
	c.in = pack.Reader(frame)
	pack.Int(&c.in, number)
	pack.Text(&c.in, text)
	pack.Bool(&c.in, &prompt)
	return prompt, c.in.Err()
}

// read returns the next bytes, which are good until it is called again.
func (c *codec) read(size int) ([]byte, error) {
	for c.received.Len() < size {
		c.received.Grow(leastRead)
		room := c.received.AvailableBuffer()
		n, err := c.conn.Read(room[:cap(room)])
		if c.received.Write(room[:n]); err != nil && c.received.Len() < size {
			return nil, err
		}
	}
	return c.received.Next(size), nil
}

func tooLarge(size int) error {
	return Errorf(Refused, "a message of %d bytes is over the limit of %d", size, MaxMessageSize)
}
