package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const smallFiles = 50_000

func (b bench) smallFilesTarget(ctx context.Context, later func(func() error)) (comparison, error) {
	many, want, err := b.ready(manyFiles)
	if err != nil {
		return comparison{}, err
	}
	one := filepath.Join(b.scratch, "one")
	later(func() error { return os.RemoveAll(one) })
	err = makeWhole(one, func(dir string) error { return redivide(many, dir, 1) })
	return comparison{promise: "word count over 50,000 files takes at most twice as long as over one, plus cat over them", sides: []side{
		{"50,000 files", 0, b.runExample(ctx, wordCount, many, want)},
		{"one file", 2, b.runExample(ctx, wordCount, one, want)},
		{"cat", 1, func(work string) (time.Duration, error) {
			return clock(exec.CommandContext(ctx, "sh", "-c", `find "$0" -type f -exec cat {} + >/dev/null`, many), work)
		}},
	}}, err
}

// redivide writes the lines of a directory's files into so many of equal size.
func redivide(from, to string, files int64) error {
	size, err := sizeOf(from)
	if err != nil {
		return err
	}
	var content []byte
	var read, made int64
	return eachLine(from, func(line []byte) error {
		content = append(append(content, line...), '\n')
		if read += int64(len(line) + 1); read < size*(made+1)/files {
			return nil
		}
		made++
		err := os.WriteFile(filepath.Join(to, fmt.Sprintf("in-%05d.txt", made)), content, 0o644)
		content = content[:0]
		return err
	})
}

func (b bench) hdfsTarget(ctx context.Context, later func(func() error)) (comparison, error) {
	return b.remoteTarget(ctx, later, "hdfs", b.hdfsConf, "hdfs:///tmp")
}

func (b bench) s3Target(ctx context.Context, later func(func() error)) (comparison, error) {
	return b.remoteTarget(ctx, later, "s3", b.s3Conf, "s3a://howdah") // the bucket that `make servers` makes
}

// remoteTarget has the job's input and its output on the server.
func (b bench) remoteTarget(ctx context.Context, later func(func() error), name, confDir, parent string) (comparison, error) {
	if confDir == "" {
		return comparison{}, fmt.Errorf("give -%s the configuration directory that `make servers SERVERS=%[1]s` prints", name)
	}
	in, want, err := b.ready(wordCount)
	if err != nil {
		return comparison{}, err
	}
	confDir, dir := b.absolute(confDir), parent+"/bench-"+rand.Text()
	fs := func(args ...string) *exec.Cmd {
		return b.howdahCommand(ctx, confDir, append([]string{"fs"}, args...)...)
	}
	if err := quietly(fs("-mkdir", "-p", dir)); err != nil {
		return comparison{}, err
	}
	later(func() error {
		return quietly(b.howdahCommand(context.WithoutCancel(ctx), confDir, "fs", "-rm", "-r", "-skipTrash", dir))
	})
	return comparison{promise: "word count over " + name + " takes at most 1.5 times as long as on a local disk, plus a download", sides: []side{
		{name, 0, func(work string) (time.Duration, error) {
			out := dir + "/" + filepath.Base(work)
			took, err := clock(b.howdahCommand(ctx, confDir, "jar", "examples", "wordcount", dir+"/in", out), work)
			if err == nil {
				_, err = checked(wordCount, want, func(string) *exec.Cmd { return fs("-get", out, "out") })(work)
			}
			return took, err
		}},
		{"local", 1.5, b.runExample(ctx, wordCount, in, want)},
		{"download (fs -cat)", 1, func(work string) (time.Duration, error) {
			return clock(configured(exec.CommandContext(ctx, "sh", "-c", `"$0" fs -cat "$1" >/dev/null`, b.binary(), dir+"/in/*"), confDir), work)
		}},
	}}, quietly(fs("-put", in, dir+"/in"))
}
