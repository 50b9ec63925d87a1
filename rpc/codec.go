package rpc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"net"
	netrpc "net/rpc"
	"sync"
	"time"
)

// MaxMessageSize caps one request or reply.
const MaxMessageSize = 64 << 20

const (
	frameHeaderSize = 4
	writeTimeout    = 30 * time.Second
)

// codec speaks gob in frames, so that a message's size is known and checked
// before any of it is decoded. It serves as either end of a net/rpc connection.
type codec struct {
	conn net.Conn
	// ended is called when the connection can carry no more, before any call learns so.
	ended func()

	in       *bufio.Reader
	incoming bytes.Buffer
	decoder  *gob.Decoder

	writing  sync.Mutex
	outgoing bytes.Buffer
	encoder  *gob.Encoder
}

func newCodec(conn net.Conn, ended func()) *codec {
	c := &codec{conn: conn, ended: ended, in: bufio.NewReader(conn)}
	c.decoder = gob.NewDecoder(&c.incoming)
	c.encoder = gob.NewEncoder(&c.outgoing)
	return c
}

// send writes values as one frame. A failure leaves the two ends with
// different ideas of gob's types, so it closes the connection.
func (c *codec) send(values ...any) (err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	defer func() {
		if err != nil {
			c.Close()
		}
	}()

	c.outgoing.Reset()
	c.outgoing.Write(make([]byte, frameHeaderSize))
	for _, value := range values {
		if err := c.encoder.Encode(value); err != nil {
			return err
		}
	}
	frame := c.outgoing.Bytes()
	size := len(frame) - frameHeaderSize
	if size > MaxMessageSize {
		return tooLarge(size)
	}
	binary.BigEndian.PutUint32(frame, uint32(size))
	if err := c.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	_, err = c.conn.Write(frame)
	return err
}

// receive reads the next frame and decodes its first value.
func (c *codec) receive(first any) error {
	err := c.readFrame()
	if err == nil {
		err = c.decoder.Decode(first)
	}
	if err != nil {
		c.Close()
	}
	return err
}

func (c *codec) readFrame() error {
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(c.in, header[:]); err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint32(header[:]))
	if size > MaxMessageSize {
		return tooLarge(size)
	}
	c.incoming.Reset()
	_, err := io.CopyN(&c.incoming, c.in, int64(size))
	return err
}

func tooLarge(size int) error {
	return Errorf(Refused, "a message of %d bytes is over the limit of %d", size, MaxMessageSize)
}

func (c *codec) WriteRequest(h *netrpc.Request, body any) error   { return c.send(h, body) }
func (c *codec) WriteResponse(h *netrpc.Response, body any) error { return c.send(h, body) }
func (c *codec) ReadRequestHeader(h *netrpc.Request) error        { return c.receive(h) }
func (c *codec) ReadResponseHeader(h *netrpc.Response) error      { return c.receive(h) }
func (c *codec) ReadRequestBody(body any) error                   { return c.decoder.Decode(body) }
func (c *codec) ReadResponseBody(body any) error                  { return c.decoder.Decode(body) }

func (c *codec) Close() error {
	c.ended()
	return c.conn.Close()
}
