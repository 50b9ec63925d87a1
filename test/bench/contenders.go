package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const clusterContender = "howdah-cluster"

// A trial is one run of a job.
type trial struct {
	job, in, out string
	options      []string // for howdah alone
	work         string   // an empty directory, for temporary files
}

// A contender is one way to run the jobs. Each may use every core.
type contender struct {
	name    string
	onlyJob string // the one job that it can run, if it cannot run them all
	missing string // how to get it, if it is not installed
	command func(context.Context, trial) (*exec.Cmd, error)
}

// chooseContenders returns those that were asked for, or else all that are installed.
func (b bench) chooseContenders() ([]contender, error) {
	all := []contender{
		b.howdah("howdah", ""), b.howdah(clusterContender, b.clusterDir()), b.duckDB(), gnuSort(),
		b.java("hadoop", "HadoopPeer"), b.java("spark-sql", "SparkPeer", "sql"), b.java("spark-rdd", "SparkPeer", "rdd"),
	}
	chosen, err := pick(b.contenders, all, func(c contender) string { return c.name })
	if err != nil {
		return nil, err
	}
	var installed []contender
	for _, c := range chosen {
		switch {
		case c.missing == "":
			installed = append(installed, c)
		case b.contenders != "" || strings.HasPrefix(c.name, "howdah"):
			return nil, fmt.Errorf("%s is not installed; %s", c.name, c.missing)
		default:
			fmt.Printf("leaving out %s, which is not installed; %s\n", c.name, c.missing)
		}
	}
	return installed, nil
}

func unlessExists(path, remedy string) string {
	if _, err := os.Stat(path); err != nil {
		return remedy
	}
	return ""
}

func (b bench) binary() string     { return b.absolute("bin/howdah") }
func (b bench) clusterDir() string { return filepath.Join(b.scratch, "cluster") }

// configured points cmd at a configuration directory or, with "", at none.
func configured(cmd *exec.Cmd, confDir string) *exec.Cmd {
	cmd.Env = append(cmd.Environ(), "HOWDAH_CONF_DIR="+confDir, "HADOOP_CONF_DIR=")
	return cmd
}

func (b bench) howdah(name, confDir string) contender {
	return contender{
		name:    name,
		missing: unlessExists(b.binary(), "run `make bench` at the top of the checkout"),
		command: func(ctx context.Context, t trial) (*exec.Cmd, error) {
			return b.howdahCommand(ctx, confDir, slices.Concat([]string{"jar", "examples", t.job}, t.options, []string{t.in, t.out})...), nil
		},
	}
}

func (b bench) startCluster() error {
	if err := quietly(exec.Command(b.binary(), "init", b.clusterDir(), "--jobtrackers", "3", "--tasktrackers", "2")); err != nil {
		return err
	}
	return quietly(configured(exec.Command(b.absolute("scripts/start-mapred.sh")), b.clusterDir()))
}

func (b bench) stopCluster() error {
	return quietly(configured(exec.Command(b.absolute("scripts/stop-mapred.sh")), b.clusterDir()))
}

const (
	installPeers = "run `make bench-peers`"
	sitePackages = "env/lib/python3.11/site-packages"
)

func (b bench) peerPath(elements ...string) string {
	return filepath.Join(b.absolute(b.peersDir), filepath.Join(elements...))
}

func (b bench) duckDB() contender {
	return contender{
		name:    "duckdb",
		missing: unlessExists(b.peerPath(sitePackages, "duckdb"), installPeers),
		command: func(ctx context.Context, t trial) (*exec.Cmd, error) {
			return exec.CommandContext(ctx, b.peerPath("env/bin/python"), b.absolute("test/bench/peers/duck.py"), t.job, t.in, t.out), nil
		},
	}
}

func (b bench) java(name string, mainAndArgs ...string) contender {
	return contender{
		name:    name,
		missing: unlessExists(b.peerPath("classes", mainAndArgs[0]+".class"), installPeers),
		command: func(ctx context.Context, t trial) (*exec.Cmd, error) {
			return b.javaCommand(ctx, t.work, slices.Concat(mainAndArgs, []string{t.job, t.in, t.out})...), nil
		},
	}
}

func (b bench) javaCommand(ctx context.Context, work string, mainAndArgs ...string) *exec.Cmd {
	java, err := exec.LookPath(b.peerPath("env/bin/java"))
	if err != nil {
		java = "java"
	}
	flags := []string{
		"-Xmx8g", "-XX:+UseParallelGC", "-Djava.io.tmpdir=" + work, "-Dhadoop.tmp.dir=" + work,
		"-cp", b.peerPath("classes") + ":" + b.peerPath(sitePackages, "pyspark/jars/*") + ":" + b.peerPath("jars/*"),
	}
	for opened := range strings.FieldsSeq("java.lang java.lang.invoke java.nio java.net java.util sun.nio.ch sun.util.calendar") {
		flags = append(flags, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	cmd := exec.CommandContext(ctx, java, append(flags, mainAndArgs...)...)
	cmd.Env = append(cmd.Environ(), "SPARK_LOCAL_IP=127.0.0.1")
	return cmd
}

func gnuSort() contender {
	c := contender{
		name:    "gnu-sort",
		onlyJob: "sort",
		command: func(ctx context.Context, t trial) (*exec.Cmd, error) {
			files, err := filesIn(t.in, "")
			if err != nil {
				return nil, err
			}
			flags := []string{"-S", "4G", "--parallel", strconv.Itoa(runtime.NumCPU()), "-o", filepath.Join(t.out, "part")}
			cmd := exec.CommandContext(ctx, "sort", append(flags, files...)...)
			cmd.Env = append(cmd.Environ(), "LC_ALL=C")
			return cmd, os.Mkdir(t.out, 0o755)
		},
	}
	if version, err := exec.Command("sort", "--version").Output(); err != nil || !bytes.Contains(version, []byte("GNU")) {
		c.missing = "put GNU coreutils on PATH"
	}
	return c
}

// quietly runs cmd, and shows the end of what it said only if it fails.
func quietly(cmd *exec.Cmd) error {
	said, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, ending(said))
	}
	return nil
}

func ending(said []byte) []byte { return bytes.TrimSpace(said[max(0, len(said)-2000):]) }
