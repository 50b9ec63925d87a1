package tasktracker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync/atomic"

	"howdah/rpc"
	"howdah/tasktracker/segment"
)

// deliverySize is how many bytes a fetch takes in before it tells of them.
const deliverySize = 4 << 20

// What a fetch is waiting for.
const (
	awaitsSource int32 = iota
	awaitsSocket
	awaitsDisk
)

// A link brings the map output that one source has for one reduce into a file.
type link struct {
	attempt  *attempt
	dial     rpc.Dialer
	sockets  chan struct{} // as in Tracker
	stayOpen bool          // between downloads

	conn   net.Conn // nil if there is none
	stream *bufio.Reader

	path string
	size int64 // of the part of the file that is in use

	awaits   atomic.Int32
	received atomic.Int64
}

// A verdict says what came of asking for an output.
type verdict string

const (
	sound   verdict = "sound"
	gone    verdict = "gone"
	corrupt verdict = "corrupt"
)

type arrival struct {
	id      rpc.AttemptID
	verdict verdict
	segment rpc.Segment
}

// A delivery is news of a fetch.
type delivery struct {
	from     *source
	arrivals []arrival
	last     bool
	// err may come with the last. It is a *fs.PathError if this machine's disk is at fault.
	err      error
	brokeOff bool // the source had answered, and then failed
}

// download fetches outputs, and delivers each once it is checked and in the file.
func (l *link) download(ctx context.Context, outputs []rpc.AttemptID, deliver func(delivery)) {
	reused := l.conn != nil
	offers, err := l.request(ctx, outputs)
	if err != nil && reused && ctx.Err() == nil { // a busy source hangs up on those that are idle
		l.hangUp()
		offers, err = l.request(ctx, outputs)
	}
	end := delivery{last: true}
	if err == nil {
		end.arrivals, err = l.receive(ctx, offers, deliver)
		end.brokeOff = err != nil
	}
	if err != nil || ctx.Err() != nil || !l.stayOpen || len(l.sockets) > cap(l.sockets)/2 {
		l.hangUp()
	}
	if err != nil {
		end.err = cmp.Or(ctx.Err(), err)
	}
	deliver(end)
}

func (l *link) request(ctx context.Context, outputs []rpc.AttemptID) (rpc.ShuffleReply, error) {
	if err := l.connect(ctx); err != nil {
		return nil, err
	}
	defer l.closeWith(ctx)()
	partition := l.attempt.Attempt.Task.Index
	if err := rpc.WriteShuffleMessage(watchful{l.conn}, rpc.ShuffleRequest{Partition: partition, Maps: outputs}); err != nil {
		return nil, err
	}
	offers, err := rpc.ReadShuffleMessage[rpc.ShuffleReply](l.stream)
	if err == nil && !slices.EqualFunc(offers, outputs, func(offer rpc.ShuffleOffer, id rpc.AttemptID) bool {
		return offer.Map == id && offer.Partition == partition && offer.Length >= 0
	}) {
		err = errors.New("it offered other output than was asked for")
	}
	return offers, err
}

// receive returns the arrivals that it has not delivered.
func (l *link) receive(ctx context.Context, offers rpc.ShuffleReply, deliver func(delivery)) (arrivals []arrival, err error) {
	defer l.closeWith(ctx)()
	l.awaits.Store(awaitsDisk)
	file, err := l.attempt.job.account.Open(l.path, os.O_WRONLY|os.O_CREATE)
	l.awaits.Store(awaitsSource)
	if err != nil {
		return nil, err
	}
	// The buffer joins TLS's small records into large writes.
	out := bufio.NewWriterSize(linkFile{l, io.NewOffsetWriter(file, l.size)}, transferBufferSize)
	defer func() {
		if diskErr := cmp.Or(out.Flush(), file.Close()); diskErr != nil {
			arrivals, err = nil, diskErr
		}
	}()
	delivered := l.size
	for _, offer := range offers {
		got := arrival{id: offer.Map, verdict: gone}
		if offer.Found {
			var checker segment.Checker
			if _, err := io.CopyN(out, io.TeeReader(linkStream{l}, &checker), offer.Length); err != nil {
				return arrivals, err
			}
			got.segment = rpc.Segment{Path: l.path, Extent: rpc.Extent{Offset: l.size, Length: offer.Length, Checksum: offer.Checksum}}
			if got.verdict = sound; !checker.Matches(offer.Extent) {
				got.verdict = corrupt
			}
			l.size += offer.Length
		}
		arrivals = append(arrivals, got)
		if l.size-delivered >= deliverySize || got.verdict != sound {
			if err := out.Flush(); err != nil {
				return nil, err
			}
			deliver(delivery{arrivals: arrivals})
			arrivals, delivered = nil, l.size
		}
	}
	return arrivals, nil
}

// linkStream counts the output that a link reads.
type linkStream struct{ link *link }

func (s linkStream) Read(p []byte) (int, error) {
	n, err := s.link.stream.Read(p)
	s.link.received.Add(int64(n))
	return n, err
}

// linkFile shows when a link is waiting for the disk, and that the disk moves.
type linkFile struct {
	link *link
	file io.Writer
}

func (f linkFile) Write(p []byte) (int, error) {
	f.link.awaits.Store(awaitsDisk)
	defer f.link.awaits.Store(awaitsSource)
	defer f.link.attempt.beat()
	return f.file.Write(p)
}

func (l *link) connect(ctx context.Context) error {
	if l.conn != nil {
		return nil
	}
	l.awaits.Store(awaitsSocket)
	select {
	case l.sockets <- struct{}{}:
		l.awaits.Store(awaitsSource)
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	conn, err := l.dial.Open(ctx, rpc.ShuffleStream)
	if err != nil {
		<-l.sockets
		return err
	}
	l.conn, l.stream = conn, bufio.NewReader(watchful{conn})
	return nil
}

func (l *link) closeWith(ctx context.Context) (stop func() bool) {
	conn := l.conn
	return context.AfterFunc(ctx, func() { conn.Close() })
}

func (l *link) hangUp() {
	if l.conn != nil {
		l.conn.Close()
		l.conn, l.stream = nil, nil
		<-l.sockets
	}
}
