package tasktracker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"howdah/rpc"
)

const (
	transferBufferSize = 256 << 10
	// stallTimeout is how long a transfer may make no progress at all.
	stallTimeout = 10 * time.Second
)

// watchful is a connection that fails when it stalls.
type watchful struct{ conn net.Conn }

func (w watchful) Read(p []byte) (int, error) {
	if err := w.conn.SetReadDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return w.conn.Read(p)
}

func (w watchful) Write(p []byte) (int, error) {
	if err := w.conn.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return w.conn.Write(p)
}

// serveShuffle answers another tracker's requests for map output, until it hangs
// up. Between requests it may be silent for as long as maps take, unless
// connections are getting short.
func (t *Tracker) serveShuffle(ctx context.Context, conn net.Conn) {
	t.fetchers.Add(1)
	defer t.fetchers.Add(-1)
	requests := bufio.NewReader(conn)
	for {
		request, err := rpc.ReadShuffleMessage[rpc.ShuffleRequest](requests)
		if err != nil {
			return
		}
		if err := t.upload(watchful{conn}, request); err != nil {
			if ctx.Err() == nil {
				t.log.WithError(err).Warnf("cannot send map output to %s", conn.RemoteAddr())
			}
			return
		}
		if t.fetchers.Load() > int64(cap(t.sockets)) {
			return
		}
	}
}

func (t *Tracker) upload(to io.Writer, request rpc.ShuffleRequest) error {
	segments := make([]heldSegment, len(request.Maps))
	offers := make(rpc.ShuffleReply, len(request.Maps))
	for i, id := range request.Maps {
		var found bool
		segments[i], found = t.mapOutput(id, request.Partition)
		offers[i] = rpc.ShuffleOffer{Map: id, Partition: request.Partition, Found: found, Extent: segments[i].Extent}
	}
	if err := rpc.WriteShuffleMessage(to, offers); err != nil {
		return err
	}
	for i, segment := range segments {
		if err := sendSegment(to, segment); err != nil {
			if errors.Is(err, syscall.EIO) {
				t.forgetOutput(request.Maps[i]) // so that the next request is told, and gets the rest
			}
			return err
		}
	}
	return nil
}

func sendSegment(to io.Writer, segment heldSegment) error {
	if segment.Length == 0 {
		return nil
	}
	file, err := segment.owner.Open(segment.Path, os.O_RDONLY|syscall.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := make([]byte, min(segment.Length, transferBufferSize))
	sent, err := io.CopyBuffer(to, io.NewSectionReader(file, segment.Offset, segment.Length), buffer)
	if err == nil && sent < segment.Length {
		err = fmt.Errorf("%s is cut short", segment.Path)
	}
	return err
}
