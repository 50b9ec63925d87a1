//go:build storage

package storage

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"howdah/conf"
	"howdah/store"
	"howdah/test/rig"
)

// A snare lets a commit publish one file, and stalls it at the others until it is lifted.
type snare struct {
	tried  atomic.Int64
	lifted atomic.Bool
}

func (s *snare) catches() bool { return !s.lifted.Load() && s.tried.Add(1) > 1 }
func (s *snare) sprung() bool  { return s.tried.Load() > 1 }

// beforeNameNode returns the address of a proxy that swallows the renames that s catches.
func (s *snare) beforeNameNode(t *testing.T, nameNode string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	allSucceed(t, err)
	t.Cleanup(func() { listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", nameNode)
		if err != nil {
			return
		}
		defer server.Close()
		go io.Copy(client, server) //nolint:errcheck // either side may hang up
		for call := make([]byte, 64<<10); ; {
			n, err := client.Read(call)
			if err != nil {
				return
			}
			if bytes.Contains(call[:n], []byte("rename2")) && s.catches() {
				_, _ = io.Copy(io.Discard, client)
				return
			}
			_, _ = server.Write(call[:n]) // the client learns of a failure by its silence
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

// beforeS3 returns the options that lead through a proxy which swallows the completions that s catches.
func (s *snare) beforeS3(t *testing.T) (options []string) {
	for name, value := range realS3(t).proxy(t, "7", func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		if !completesUpload(r) || !s.catches() {
			pass(w)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not see the client go
		<-r.Context().Done()
	}) {
		options = append(options, "-D", name+"="+value)
	}
	return options
}

func TestACommitOutlivesItsTracker(t *testing.T) {
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			c := startCluster(t, nil, "127.0.0.1")
			u, s := newUser(t, c), new(snare)
			out := u.dirs[scheme] + "/out"
			target, options := out, []string{"-mapper", u.script("map", "hold; cat"), "-reducer", "cat", "-numReduceTasks", "4"}
			switch scheme {
			case "hdfs":
				root, within := store.SplitRoot(out)
				target = "hdfs://" + s.beforeNameNode(t, strings.TrimPrefix(root, "hdfs://")) + within
			case "s3a":
				options = append(options, s.beforeS3(t)...)
			}
			job := u.stream(u.write(u.path("in"), "a\nb\nc\nd\ne\n"), target, append(options, "-D", conf.Maps.Name+"=1")...)
			u.awaitHold()
			stalled := s.sprung
			if scheme == "file" {
				stalled = trapChildren(t, c, out)
			}
			u.release()
			eventually(t, "the commit has stalled after a part", func() bool {
				return stalled() && slices.ContainsFunc(u.list(out), func(name string) bool { return strings.HasPrefix(name, "part-") })
			})
			if u.has(out + "/_SUCCESS") {
				t.Fatal("the commit was over too soon")
			}

			c.crashTracker(func() { s.lifted.Store(true) })
			id := regexp.MustCompile(`job_\d+_\d+`).FindString(job.succeeds())
			u.wantOutput(out, "a", "b", "c", "d", "e")
			startHowdah(t, u.home, u.env, "job", "-history", "all", id).succeeds("_c_000000_1")
			if left := realS3(t).uploads(t, u.dirs["s3a"]); len(left) > 0 {
				t.Errorf("uploads remain: %q", left)
			}
		})
	}
}

// trapChildren has the kernel stop the cluster's children once a name appears in dir.
func trapChildren(t *testing.T, c *cluster, dir string) (sprung func() bool) {
	var traps []rig.Trap
	for _, child := range rig.ProcessesIn(filepath.Join(c.dir, "local")) {
		if trap, err := rig.SetTrap(child.PID, dir); err == nil { // a mapper's sleep may have ended
			traps = append(traps, trap)
			t.Cleanup(trap.Release)
		}
	}
	return func() bool { return slices.ContainsFunc(traps, rig.Trap.Sprung) }
}
