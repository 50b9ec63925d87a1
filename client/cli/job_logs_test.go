package cli

import (
	"bufio"
	"strings"
	"testing"

	"howdah/rpc"
)

func TestATerminalGetsALogAsTextAndAPipeGetsItsBytes(t *testing.T) {
	const log = "é\t€\x1b[2J\u009b1m\x9b\a\r\nlast"
	for onTerminal, want := range map[bool]string{false: log, true: "é\t€\ufffd[2J\ufffd1m\ufffd\ufffd\nlast"} {
		for cut := range len(log) {
			var got strings.Builder
			s := &session{out: bufio.NewWriter(&got), onTerminal: onTerminal}
			w := newLogWriter(s, true)
			next := w.write(rpc.LogPosition{Name: rpc.StderrLog}, rpc.LogPart{Data: []byte(log[:cut])})
			w.write(next, rpc.LogPart{Offset: int64(cut), Data: []byte(log[cut:])})
			w.close()
			if err := s.out.Flush(); err != nil || got.String() != want {
				t.Errorf("cut at %d, on a terminal %t: got %q, %v", cut, onTerminal, got.String(), err)
			}
		}
	}
}

func TestFollowingTheTailOfAnEmptyLogMissesNothing(t *testing.T) {
	w := newLogWriter(&session{}, true)
	if next := w.write(rpc.LogPosition{Name: rpc.StderrLog, Offset: -100}, rpc.LogPart{}); next.Offset != 0 {
		t.Errorf("it goes on from %d", next.Offset)
	}
}
