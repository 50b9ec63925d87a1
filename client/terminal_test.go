package client

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"howdah/rpc"
)

func TestJobsSideBySideStayBelowWhatIsPrinted(t *testing.T) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	terminal := &Terminal{screen: screen}
	var a, b panel
	terminal.show(&a, "a1", "a2")
	terminal.show(&b, "b1")
	fmt.Fprint(terminal, "half")
	fmt.Fprint(terminal, " a line\n")
	terminal.show(&a)
	terminal.show(&b)

	written, _ := os.ReadFile(screen.Name())
	got := strings.NewReplacer(wrapOff, "", wrapOn, "", "\r\x1b[", "<", "A\x1b[J", ">", "\n", ",").Replace(string(written))
	if want := "a1,a2,<2>a1,a2,b1,<3>half a line,a1,a2,b1,<3>b1,<1>"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	for range 30 {
		terminal.show(new(panel), "name", "map", "reduce")
	}
	if lines := terminal.linesThatFit(); len(lines) != 22 || lines[21] != "and 23 more jobs" {
		t.Errorf("24 rows get %q", lines)
	}
}

func TestBarsGiveTheRateAndTheTimeLeft(t *testing.T) {
	b, start := bars{inputBytes: 1e9}, time.Now()
	report := rpc.JobReport{Status: rpc.JobStatus{Name: "a\x1bb", Maps: 4, Reduces: 1}}
	var lines []string
	for second, done := range []float64{0, 0, 0, 0.125, 0.25} {
		report.Status.MapProgress = done
		lines = b.draw(start.Add(time.Duration(second)*time.Second), report)
	}
	want := []string{"job_0_0000  a\uFFFDb", "  map    [======                  ]  25%  125 MB/s  7s left", "  reduce [                        ]   0%"}
	if !slices.Equal(lines, want) {
		t.Errorf("got %q", lines)
	}
}

func TestOnlyAReducerWithFarMoreIsWarnedOf(t *testing.T) {
	load := rpc.ReduceLoad{Reduce: 2, Records: 30_000, Hottest: []rpc.HotKey{{Text: "the", Records: 15_000}}}
	if warning := skewWarning(load, 70_000, 3); warning != "" {
		t.Errorf("got %q", warning)
	}
	if warning := skewWarning(load, 40_000, 3); !strings.Contains(warning, "reducer 2 got 30,000 records, and the others 5,000 each") || !strings.Contains(warning, `50%  "the"`) {
		t.Errorf("got %q", warning)
	}
}
