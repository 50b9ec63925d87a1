package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"
)

func (b bench) needPeer(elements ...string) error {
	if _, err := os.Stat(b.peerPath(elements...)); err != nil {
		return fmt.Errorf("%w; %s", err, installPeers)
	}
	return nil
}

// streamingTarget gives Hadoop the settings that HadoopPeer has.
func (b bench) streamingTarget(ctx context.Context, _ func(func() error)) (comparison, error) {
	if err := b.needPeer("jars"); err != nil {
		return comparison{}, err
	}
	w := workload{input: sortLines.input, expected: sameLines, partsOrdered: true}
	in, want, err := b.ready(w)
	cores := strconv.Itoa(runtime.NumCPU())
	job := []string{"-input", in, "-output", "out", "-mapper", "cat", "-reducer", "cat", "-numReduceTasks", cores}
	return comparison{promise: "cat and cat at least 8 times as fast as under Hadoop Streaming", sides: []side{
		{"howdah", 0, cached(in, checked(w, want, func(string) *exec.Cmd {
			return b.howdahCommand(ctx, "", append([]string{"streaming"}, job...)...)
		}))},
		{"hadoop", 1.0 / 8, cached(in, checked(w, want, func(work string) *exec.Cmd {
			return b.javaCommand(ctx, work, slices.Concat([]string{
				"org.apache.hadoop.streaming.HadoopStreaming",
				"-Dmapreduce.local.map.tasks.maximum=" + cores, "-Dmapreduce.local.reduce.tasks.maximum=" + cores,
				"-Dmapreduce.task.io.sort.mb=400", "-Dio.file.buffer.size=131072", "-Dfs.local.block.size=134217728",
				"-Dmapreduce.client.completion.pollinterval=50", "-Dmapreduce.client.progressmonitor.pollinterval=50",
				"-Dmapreduce.jobtracker.staging.root.dir=" + work + "/staging",
			}, job)...)
		}))},
	}}, err
}

// pythonMegabytes keeps a run of the scripts under a minute.
const pythonMegabytes = 100

// pythonTarget compares user and system time. howdah's is that of its whole tree
// of processes, the scripts among them. The scripts alone read and write files,
// and the sort between them is not counted.
func (b bench) pythonTarget(ctx context.Context, _ func(func() error)) (comparison, error) {
	b.megabytes = min(b.megabytes, pythonMegabytes)
	w := workload{input: generated(fmt.Sprintf("text-%dmb", b.megabytes), zipfText), expected: wordCounts}
	in, want, err := b.ready(w)
	if err != nil {
		return comparison{}, err
	}
	paths, err := filesIn(in, "")
	mapper, reducer := b.absolute("test/bench/scripts/words.py"), b.absolute("test/bench/scripts/sum.py")
	const buffered = "PYTHONUNBUFFERED=" // whatever the caller has set
	shell := func(line string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "sh", append([]string{"-ec", line}, args...)...)
		cmd.Env = append(cmd.Environ(), buffered)
		return cmd
	}
	return comparison{promise: "a Python word count takes at most 15% more CPU than its two scripts alone", sides: []side{
		{"howdah (CPU)", 0, func(work string) (time.Duration, error) {
			cmd := b.howdahCommand(ctx, "", "streaming", "-files", mapper+","+reducer, "-input", in, "-output", "out",
				"-mapper", "python3 words.py", "-reducer", "python3 sum.py", "-cmdenv", buffered)
			_, err := checked(w, want, func(string) *exec.Cmd { return cmd })(work)
			return cpuOf(cmd), err
		}},
		{"the scripts (CPU)", 1.15, func(work string) (time.Duration, error) {
			mapping := shell(`for file; do python3 "$0" <"$file"; done >words`, append([]string{mapper}, paths...)...)
			reducing := shell(`python3 "$0" <sorted >out/part`, reducer)
			for _, cmd := range []*exec.Cmd{mapping, shell("mkdir out; LC_ALL=C sort -o sorted words"), reducing} {
				if _, err := clock(cmd, work); err != nil {
					return 0, err
				}
			}
			return cpuOf(mapping) + cpuOf(reducing), w.check(filepath.Join(work, "out"), want)
		}},
	}}, err
}

func cpuOf(cmd *exec.Cmd) time.Duration {
	if cmd.ProcessState == nil {
		return 0
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// tasksTarget runs ten tasks for each megabyte. howdah's time is that of the whole
// command, and Spark's only that of its job, after a first one has warmed it up.
func (b bench) tasksTarget(ctx context.Context, later func(func() error)) (comparison, error) {
	if err := b.needPeer("classes", "SparkTasks.class"); err != nil {
		return comparison{}, err
	}
	if err := b.startCluster(); err != nil {
		return comparison{}, err
	}
	later(b.stopCluster)
	tasks := strconv.Itoa(10 * b.megabytes)
	return comparison{promise: tasks + " empty tasks on three JobTrackers take at most half as long as on warm Spark", sides: []side{
		{"howdah-cluster", 0, func(string) (time.Duration, error) {
			start := time.Now()
			said, err := b.howdahCommand(ctx, b.clusterDir(), "jar", "examples", "sleep", "-m", tasks, "-r", "0").CombinedOutput()
			if err != nil || !bytes.Contains(said, []byte("Map input records="+tasks+"\n")) {
				return 0, errors.Join(err, fmt.Errorf("not every task ran:\n%s", ending(said)))
			}
			return time.Since(start), nil
		}},
		{"spark", 0.5, func(work string) (took time.Duration, err error) {
			if _, err := clock(b.javaCommand(ctx, work, "SparkTasks", tasks, "took"), work); err != nil {
				return 0, err
			}
			said, err := os.ReadFile(filepath.Join(work, "took"))
			if err != nil {
				return 0, err
			}
			return time.ParseDuration(string(said))
		}},
	}}, nil
}
