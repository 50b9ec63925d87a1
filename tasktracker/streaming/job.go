// Package streaming is the runtime of Hadoop Streaming jobs, whose mapper,
// combiner and reducer are commands that read and print lines, or stand-ins for
// Hadoop's own classes. A job is made from its configuration alone.
package streaming

import (
	"fmt"
	"iter"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/format"
	"howdah/tasktracker/child"
	"howdah/tasktracker/segment"
)

// Name is that of the built-in program, and of its one job.
const Name = "streaming"

// A run is a value that comes count times in a row, with the same key.
type run struct {
	value string
	count int64
}

// records are a step's input. Those that have been sorted may be kept until the
// last has been read, except by a command; any other only until the next.
type records iter.Seq2[string, run]

// each yields them one by one.
func (in records) each(yield func(key, value string) bool) {
	for key, r := range in {
		for range r.count {
			if !yield(key, r.value) {
				return
			}
		}
	}
}

// A step is a mapper, a combiner or a reducer.
type step interface {
	run(task *child.Task, in records, out format.Emitter) error
}

// A Job is a streaming job, checked and ready to run.
type Job struct {
	// Warnings tell of settings that will not do what their user may think.
	Warnings []string

	conf                      *conf.Config
	mapper, combiner, reducer step // only the mapper is never nil
	commands                  []*command
	keys                      keying
	countsRepeats             bool
	workDir                   workDir
}

// New makes the Job that some settings describe. Their number of reducers must be final.
func New(c *conf.Config) (*Job, error) {
	j := &Job{conf: c}
	input, err := format.InputOf(c)
	if err != nil {
		return nil, err
	}
	if conf.OutputFormat.Get(c) == format.MultipleOutput {
		j.warnf("as in Hadoop, %s itself writes plain part files; %s makes a folder for each key", format.MultipleOutput, format.FolderOutput)
	}
	if j.mapper, err = j.newMapper(); err != nil || conf.Reduces.Get(c) == 0 {
		return j, err
	}
	if j.combiner, err = j.newCombiner(); err != nil {
		return nil, err
	}
	if j.reducer, err = j.newReducer(); err != nil {
		return nil, err
	}
	_, passesKeys := j.mapper.(identity)
	_, j.countsRepeats = j.mapper.(*command)
	_, piped := j.reducer.(*command)
	offsets := passesKeys && input.Offsets
	if offsets && piped && conf.MapKeyClass.Get(c) != "LongWritable" {
		return nil, fmt.Errorf("with no command for a mapper the keys are byte offsets, which Hadoop too refuses to give a reducer's command; "+
			"add -mapper cat, or to have the offsets -D %s=org.apache.hadoop.io.LongWritable", conf.MapKeyClass.Name)
	}
	return j, j.chooseKeying(offsets)
}

func (j *Job) warnf(format string, args ...any) {
	j.Warnings = append(j.Warnings, fmt.Sprintf(format, args...))
}

// Find is the child.FindJob of the built-in program.
func Find(_ *rpc.Plan, settings *conf.Config) (child.Job, error) {
	j, err := New(settings)
	if err != nil {
		return child.Job{}, err
	}
	compiled := child.Job{
		Map: func(task *child.Task, in format.Reader, out child.Sink) error {
			return debugged(task, conf.MapDebugScript, j.runMap(task, in, out))
		},
		Reduce: func(task *child.Task, in *segment.Merger, out child.Sink) error {
			return debugged(task, conf.ReduceDebugScript, j.runReduce(task, in, out.Output))
		},
		Keyed: true, SideFiles: len(j.commands) > 0,
	}
	if j.combiner != nil {
		compiled.CombineBatch = j.runCombiner
	}
	return compiled, nil
}
