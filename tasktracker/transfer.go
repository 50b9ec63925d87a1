package tasktracker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"time"

	"howdah/rpc"
)

// This file has both ends of an rpc.ShuffleStream. TLS guards the bytes on the
// way, and the reducer checks each block against the map's own checksums.

const (
	transferBufferSize = 256 << 10
	// stallTimeout is how long a transfer may make no progress at all.
	stallTimeout = 10 * time.Second
)

var errNoSuchOutput = errors.New("its tracker does not have it")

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

// serveShuffle sends another tracker one partition of some maps' output.
func (t *Tracker) serveShuffle(ctx context.Context, conn net.Conn) {
	if err := t.upload(watchful{conn}); err != nil && ctx.Err() == nil {
		t.log.WithError(err).Warnf("cannot send map output to %s", conn.RemoteAddr())
	}
}

func (t *Tracker) upload(stream io.ReadWriter) error {
	request, err := rpc.ReadShuffleMessage[rpc.ShuffleRequest](bufio.NewReader(stream))
	if err != nil {
		return err
	}
	segments := make([]rpc.Segment, len(request.Maps))
	offers := make(rpc.ShuffleReply, len(request.Maps))
	for i, id := range request.Maps {
		segments[i], offers[i].Found = t.mapOutput(id, request.Partition)
		offers[i].Extent = segments[i].Extent
	}
	if err := rpc.WriteShuffleMessage(stream, offers); err != nil {
		return err
	}
	buffer := make([]byte, transferBufferSize)
	for _, segment := range segments {
		if err := sendSegment(stream, segment, buffer); err != nil {
			return err
		}
	}
	return nil
}

func sendSegment(to io.Writer, segment rpc.Segment, buffer []byte) error {
	if segment.Length == 0 {
		return nil
	}
	file, err := os.Open(segment.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	sent, err := io.CopyBuffer(to, io.NewSectionReader(file, segment.Offset, segment.Length), buffer)
	if err == nil && sent < segment.Length {
		err = fmt.Errorf("%s is cut short", segment.Path)
	}
	return err
}

// download fetches the outputs that one other tracker holds into one file. The
// source's failures are noted in s; only this machine's own are returned.
func (s *shuffle) download(ctx context.Context, address string, outputs []rpc.AttemptID) error {
	opening, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	conn, err := s.tracker.keys.Dialer(address, rpc.RoleTaskTracker).Open(opening, rpc.ShuffleStream)
	if err != nil {
		s.failed(err, outputs...)
		return ctx.Err()
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	stream := bufio.NewReader(watchful{conn})
	offers, err := s.request(watchful{conn}, stream, outputs)
	if err != nil {
		s.failed(err, outputs...)
		return ctx.Err()
	}

	file, err := os.CreateTemp(s.attempt.ScratchDir, "fetched-")
	if err != nil {
		return err
	}
	err = s.receive(stream, file, outputs, offers)
	return errors.Join(err, file.Close(), ctx.Err())
}

func (s *shuffle) request(to io.Writer, from *bufio.Reader, outputs []rpc.AttemptID) (rpc.ShuffleReply, error) {
	if err := rpc.WriteShuffleMessage(to, rpc.ShuffleRequest{Partition: s.attempt.Attempt.Task.Index, Maps: outputs}); err != nil {
		return nil, err
	}
	offers, err := rpc.ReadShuffleMessage[rpc.ShuffleReply](from)
	if err == nil && len(offers) != len(outputs) {
		err = fmt.Errorf("asked for %d outputs, and was offered %d", len(outputs), len(offers))
	}
	return offers, err
}

func (s *shuffle) receive(stream io.Reader, file *os.File, outputs []rpc.AttemptID, offers rpc.ShuffleReply) error {
	// The struct hides ReadFrom, which would write each small TLS record by itself.
	out := bufio.NewWriterSize(struct{ io.Writer }{file}, transferBufferSize)
	var offset int64
	for i, offer := range offers {
		if !offer.Found {
			s.failed(errNoSuchOutput, outputs[i])
			continue
		}
		_, err := io.CopyN(out, stream, offer.Length)
		if _, ownDisk := errors.AsType[*fs.PathError](err); ownDisk {
			return err
		} else if err != nil {
			s.failed(err, outputs[i]) // those behind it are not to blame
			break
		}
		extent := rpc.Extent{Offset: offset, Length: offer.Length, Checksum: offer.Checksum}
		s.succeeded(outputs[i], rpc.Segment{Path: file.Name(), Extent: extent})
		offset += offer.Length
	}
	return out.Flush()
}
