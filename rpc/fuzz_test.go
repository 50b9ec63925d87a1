package rpc

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"testing"
)

func FuzzAnIDThatParsesPrintsAsTheSameID(f *testing.F) {
	for _, text := range []string{"job_202701021441_0001", "attempt_202701021441_0001_m_000003_1", "attempt_1_1_r_-1_0", "job__"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := ParseJobID(text); err == nil {
			if again, err := ParseJobID(id.String()); err != nil || again != id {
				t.Fatalf("%q is %v, which is %v, %v", text, id, again, err)
			}
		}
		if id, err := ParseAttemptID(text); err == nil {
			if again, err := ParseAttemptID(id.String()); err != nil || again != id {
				t.Fatalf("%q is %v, which is %v, %v", text, id, again, err)
			}
		}
	})
}

// A recording is a connection that keeps what is written to it.
type recording struct {
	net.Conn
	written *bytes.Buffer
}

func (r recording) Write(data []byte) (int, error) {
	r.written.Write(data)
	return r.Conn.Write(data)
}

func FuzzAServerOutlivesAnyConnection(f *testing.F) {
	server := echoServer(repeatBack)
	server.Administer = func(Peer) error { return nil }
	jobTracker := Peer{Name: "jt", Role: RoleJobTracker}
	var session bytes.Buffer
	recorded := Dialer(func(ctx context.Context) (net.Conn, error) {
		conn, err := server.InMemory(f.Context(), jobTracker)(ctx)
		return recording{conn, &session}, err
	})
	client := NewClient("recorded", recorded.For(alice))
	if _, err := echo.Call(f.Context(), client, "hello"); err != nil {
		f.Fatal(err)
	}
	client.Close()
	f.Add(session.Bytes(), true)
	f.Add(session.Bytes()[len(magic)+2+maxPeerSize:], false)
	f.Fuzz(func(t *testing.T, sent []byte, byJobTracker bool) {
		near, far := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, near) }()
		go func() {
			_, _ = near.Write(sent) // the server may hang up first
			near.Close()
		}()
		peer := alice
		if byJobTracker {
			peer = jobTracker
		}
		if err := server.ServeConn(t.Context(), far, peer); err == nil && !bytes.HasPrefix(sent, []byte(magic)) {
			t.Fatal("served without a greeting")
		}
	})
}

func FuzzAShuffleRequestIsReadOrRefused(f *testing.F) {
	var seed bytes.Buffer
	if err := WriteShuffleMessage(&seed, ShuffleRequest{Partition: 3, Maps: make([]AttemptID, 2)}); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, sent []byte) {
		request, err := ReadShuffleMessage[ShuffleRequest](bufio.NewReader(bytes.NewReader(sent)))
		if err == nil && len(request.Maps) > len(sent) {
			t.Fatalf("%d bytes named %d maps", len(sent), len(request.Maps))
		}
	})
}
