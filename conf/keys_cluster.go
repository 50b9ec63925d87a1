package conf

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

// Keys that describe a cluster.
var (
	JobTrackerAddresses = declare(jobTrackerList, Declaration{
		Name: "mapreduce.jobtracker.address", OldName: "mapred.job.tracker", Default: "local",
		Meaning: "The JobTrackers as HOST:PORT, with commas between; the first is jobtracker-1 and each has the next number, unless it is written as `jobtracker-N=HOST:PORT`. `local` runs each job on an embedded cluster.",
	})
	Framework = declare(oneOf("classic", "local", "yarn"), Declaration{
		Name: "mapreduce.framework.name", Default: "classic",
		Meaning: "`local` forces the embedded cluster. `yarn` with no JobTracker is an error.",
	})
	DefaultFS = declare(word, Declaration{
		Name: "fs.defaultFS", OldName: "fs.default.name", Default: "file:///",
		Meaning: "The file system of paths that name none: `file:///`, `hdfs://NAMENODE`, `s3a://BUCKET`, or `hdfs:///` for howdah's own directory.",
	})
	StagingDir = PlaceKey{declare(pathOrURI, Declaration{
		Name: "mapreduce.jobtracker.staging.root.dir", Default: "staging",
		Meaning: "Where clients put a job's program and plan: an `hdfs://` or `s3a://` URI, or a local path, which every TaskTracker must see at the same path. The embedded cluster stages in its scratch space.",
	})}
	KeysDir = PathKey{declare(onePath, Declaration{
		Name: "howdah.keys.dir", Default: "keys",
		Meaning: "The certificates and keys that `howdah init` made.",
	})}
	LogLevel = declare(oneOf("debug", "info", "warn", "error"), Declaration{
		Name: "howdah.log.level", Default: "info",
		Meaning:    "The least severe messages that a daemon logs.",
		ForDaemons: true,
	})
)

// A PlaceKey names a directory: a local one, whatever fs.defaultFS is, or one elsewhere.
type PlaceKey struct{ Key[string] }

var remoteURI = regexp.MustCompile(`^(?i:hdfs|s3a?):/`)

// URI returns the directory. A relative path starts at the configuration directory.
func (k PlaceKey) URI(c *Config) (string, error) {
	if text := k.Get(c); remoteURI.MatchString(text) {
		return text, nil
	}
	path, err := filepath.Abs(PathKey(k).Get(c))
	return "file://" + path, err
}

func pathOrURI(text string) (string, error) {
	if text = strings.TrimSpace(text); remoteURI.MatchString(text) {
		return text, nil
	}
	path, err := onePath(text)
	if err != nil {
		return "", errors.New("want one local path, hdfs://NAMENODE/PATH or s3a://BUCKET/PATH")
	}
	return path, nil
}
