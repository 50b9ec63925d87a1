package tasktracker

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"howdah/rpc"
)

// A source is another tracker, as one reduce fetches from it. TLS guards the
// bytes on the way, and the reducer checks each block against the map's checksums.
type source struct {
	dial      rpc.Dialer
	partition int
	stayOpen  bool // between downloads

	conn   net.Conn // nil if there is none
	stream *bufio.Reader

	path string // of the file that takes all that it sends
	size int64  // of the part of that file which is in use

	// These are of the current run of failures, and zero if there is none.
	firstFailure, lastFailure time.Time
}

// download calls take for each output that arrives, and missing for each that
// the source does not have. If it fails, it returns the rest; the error is then a
// *fs.PathError if this machine's disk is at fault.
func (s *source) download(ctx context.Context, outputs []rpc.AttemptID,
	take func(rpc.AttemptID, rpc.Segment), missing func(rpc.AttemptID),
) (left []rpc.AttemptID, err error) {
	defer func() {
		if err != nil || !s.stayOpen {
			s.hangUp()
		}
	}()
	if err := s.connect(ctx); err != nil {
		return outputs, err
	}
	conn := s.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	offers, err := s.request(outputs)
	if err != nil {
		return outputs, err
	}

	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return outputs, err
	}
	// The buffer joins TLS's small records into large writes.
	out := bufio.NewWriterSize(io.NewOffsetWriter(file, s.size), transferBufferSize)
	defer func() { err = cmp.Or(out.Flush(), file.Close(), err) }()
	for i, offer := range offers {
		if !offer.Found {
			missing(outputs[i])
			continue
		}
		if _, err := io.CopyN(out, s.stream, offer.Length); err != nil {
			return outputs[i:], err
		}
		take(outputs[i], rpc.Segment{Path: s.path, Extent: rpc.Extent{Offset: s.size, Length: offer.Length, Checksum: offer.Checksum}})
		s.size += offer.Length
	}
	return nil, nil
}

func (s *source) connect(ctx context.Context) error {
	if s.conn != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	conn, err := s.dial.Open(ctx, rpc.ShuffleStream)
	if err == nil {
		s.conn, s.stream = conn, bufio.NewReader(watchful{conn})
	}
	return err
}

func (s *source) request(outputs []rpc.AttemptID) (rpc.ShuffleReply, error) {
	if err := rpc.WriteShuffleMessage(watchful{s.conn}, rpc.ShuffleRequest{Partition: s.partition, Maps: outputs}); err != nil {
		return nil, err
	}
	offers, err := rpc.ReadShuffleMessage[rpc.ShuffleReply](s.stream)
	if err == nil && len(offers) != len(outputs) {
		err = fmt.Errorf("asked for %d outputs, and was offered %d", len(outputs), len(offers))
	}
	return offers, err
}

func (s *source) hangUp() {
	if s.conn != nil {
		s.conn.Close()
		s.conn, s.stream = nil, nil
	}
}
