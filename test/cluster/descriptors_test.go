package cluster

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

var wide = flag.Bool("wide", false, "shuffle 2,000 maps to 200 reduces under a limit of 256 descriptors")

func TestMoreMapsThanDescriptors(t *testing.T) {
	maps, reduces, limit := 150, 6, 64
	if *wide {
		maps, reduces, limit = 2000, 200, 256
	}
	c := newCluster(t, 1, 2)
	limited := func(program string, args ...string) *command {
		return c.start("/bin/sh", append([]string{"-c", fmt.Sprint("ulimit -n ", limit, ` && exec "$0" "$@"`), installed(program)}, args...)...)
	}
	limited("start-mapred.sh").succeeds()

	// Each line is a split, and has words for nearly every reduce.
	var text strings.Builder
	for line := range maps {
		for word := range 5 * reduces {
			fmt.Fprintf(&text, "%05d ", (line+7*word)%(50*reduces))
		}
		text.WriteString("\n")
	}
	c.write("in/text", text.String())
	job := limited("howdah", "jar", "examples", "wordcount", "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.reduce.maxattempts=1",
		"-D", fmt.Sprint("mapreduce.input.fileinputformat.split.maxsize=", text.Len()/maps), "-D", fmt.Sprint("mapreduce.job.reduces=", reduces), "in", "out")
	job.succeeds()
	wantAll(t, job.stderr.String(), fmt.Sprintf("Shuffled Maps =%d\n", maps*reduces))
	if strings.Contains(job.stderr.String(), "Failed") {
		t.Errorf("an attempt failed:\n%v", job)
	}
	c.wantWordCount("out")
}
