package streaming

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	"howdah/tasktracker/child"
)

// A program does not start if a variable, or all of them together, are much larger.
const (
	longestVariable = 100_000
	largestTotal    = 400_000
)

// URI spells a path as Hadoop does in a task's environment: nothing is escaped.
func URI(path string) string {
	if root, _ := store.SplitRoot(path); root == "" && path != "" {
		return "file:" + path
	}
	return path
}

// settingsOf returns the job's settings and the attempt's, under all their names.
func settingsOf(task *child.Task) map[string]string {
	settings := task.Conf.ForTasks()
	set := func(value string, names ...string) {
		for _, name := range names {
			settings[name] = value
		}
	}
	attempt := task.Attempt
	if task.Split.Number > 0 {
		attempt.Task.Index = task.Split.Number
	}
	id := attempt.Task
	set(id.Job.String(), "mapreduce.job.id", "mapred.job.id")
	set(id.String(), "mapreduce.task.id", "mapred.tip.id")
	set(attempt.String(), "mapreduce.task.attempt.id", "mapred.task.id")
	set(fmt.Sprint(id.Kind == rpc.MapTask), "mapreduce.task.ismap", "mapred.task.is.map")
	set(fmt.Sprint(id.Index), "mapreduce.task.partition", "mapred.task.partition")
	set(task.JobDir, "mapreduce.job.local.dir", "job.local.dir")
	if task.SideDir != "" {
		set(URI(task.SideDir), "mapreduce.task.output.dir", "mapred.work.output.dir")
	}
	if id.Kind == rpc.MapTask {
		set(URI(task.Split.Path), "mapreduce.map.input.file", "map.input.file")
		set(fmt.Sprint(task.Split.Start), "mapreduce.map.input.start", "map.input.start")
		set(fmt.Sprint(task.Split.Length), "mapreduce.map.input.length", "map.input.length")
	}
	return settings
}

// environment returns a command's variables. Of two with one name, the later counts.
func environment(task *child.Task) []string {
	settings := settingsOf(task)
	limit := longestVariable
	if asked := conf.TruncateLimit.Get(task.Conf); asked >= 0 {
		limit = min(limit, asked)
	}
	for limit > 1<<10 && totalSize(settings, limit) > largestTotal {
		limit /= 2
	}
	env := os.Environ()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		env = append(env, strings.Map(safeInName, name)+"="+rpc.Truncate(settings[name], limit))
	}
	env = append(env, conf.Environment.Get(task.Conf)...)
	// So that a shell finds a shipped script by its bare name, as howdah does.
	path := strings.Join(append(searchPath(env), task.WorkDir), string(os.PathListSeparator))
	return append(env, "PATH="+path, "PWD="+task.WorkDir, "TMPDIR="+task.WorkDir)
}

func totalSize(settings map[string]string, limit int) (size int) {
	for name, value := range settings {
		size += len(name) + min(len(value), limit)
	}
	return size
}

func safeInName(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}
