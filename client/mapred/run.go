package mapred

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// A Run says what a job is to work on.
type Run struct {
	Input Input
	// Output is a directory that does not exist yet. It may be "" for a job
	// that writes nothing.
	Output string
	// Reduces, if it is not 0, is the number of reducers.
	Reduces int
	// SideFiles and Archives are copied to each tracker, as by -files and -archives.
	// Each is PATH or PATH#NAME; see [Attempt.SideFile].
	SideFiles, Archives []string
	// Conf has settings for howdah. They beat those of -D.
	Conf map[string]string
}

// ParseFiles makes a Run of the usual arguments: one or more inputs for
// [Files], and then the output directory.
func ParseFiles(args []string) (Run, error) {
	for _, arg := range args {
		if arg == "" {
			return Run{}, errors.New("an argument is empty; want INPUT... OUTPUT")
		}
		if strings.HasPrefix(arg, "-") {
			return Run{}, fmt.Errorf("unknown option %s; see `howdah jar --help`, or write ./%[1]s for a path", arg)
		}
	}
	if len(args) < 2 {
		return Run{}, errors.New("too few arguments; want INPUT... OUTPUT")
	}
	last := len(args) - 1
	return Run{Input: Files(args[:last]...), Output: args[last]}, nil
}

// settings returns base with all that the run says on top.
func (r Run) settings(base *conf.Config, job outline, params []Setting) (*conf.Config, error) {
	c, err := base.With(r.Conf)
	if err != nil {
		return nil, err
	}
	own := map[string]string{}
	for _, param := range params {
		if own[param.name] = param.text; param.err != nil {
			return nil, param.err
		}
	}
	switch {
	case job.mapOnly && r.Reduces != 0:
		return nil, errors.New("a job that is MapOnly can have no Reduces")
	case job.mapOnly || r.Reduces != 0:
		own[conf.Reduces.Name] = strconv.Itoa(r.Reduces)
	}
	c, err = c.With(own)
	if err == nil && len(r.SideFiles) > 0 {
		c, err = client.AddToCache(c, conf.CacheFiles, strings.Join(r.SideFiles, ","))
	}
	if err == nil && len(r.Archives) > 0 {
		c, err = client.AddToCache(c, conf.CacheArchives, strings.Join(r.Archives, ","))
	}
	if err != nil {
		return nil, err
	}
	return c, checkParams(c.Values())
}

// An Input is what a job's maps read. A job with one mapper reads all of its paths
// or texts. A job with several takes one for each, in the order of its Mappers.
type Input struct {
	names []string
	kind  inputKind
	err   error
}

type inputKind int

const (
	noInput inputKind = iota
	fileInput
	textInput
)

// Files is some paths. Each may be a file, a directory, a glob, or a list of those
// with commas between. Directories and globs skip names that start with "_" or ".".
func Files(paths ...string) Input {
	if len(paths) == 0 {
		return Input{}
	}
	return Input{names: paths, kind: fileInput}
}

// Texts gives each text a map of its own. That reads its lines or, in a format of
// your own, whatever it stands for: a range of a table, say.
func Texts(texts ...string) Input {
	return Input{names: texts, kind: textInput, err: checkMaps(len(texts))}
}

// Numbers is the [Texts] "0" to n-1. It is for jobs that compute, and read nothing.
func Numbers(n int) Input {
	if err := checkMaps(n); err != nil {
		return Input{kind: textInput, err: err}
	}
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return Texts(texts...)
}

func checkMaps(n int) error {
	if n < 0 || n > conf.MaxMaps {
		return fmt.Errorf("a job cannot have %d maps; give it from 0 to %d", n, conf.MaxMaps)
	}
	return nil
}

// A source is the input of one mapper.
type source struct {
	files      []client.InputFile
	texts      []string
	splittable bool
}

func (in Input) list(files store.FileSystem, c *conf.Config, job outline) (sources []source, err error) {
	mappers := len(job.splittable)
	if in.err != nil {
		return nil, in.err
	} else if mappers > 1 && len(in.names) != mappers {
		remedy := "join the paths of one with commas"
		if len(in.names) < mappers {
			remedy = "name each, and then the output"
		}
		return nil, fmt.Errorf("the job takes %d inputs, one for each of its Mappers, and was given %d; %s", mappers, len(in.names), remedy)
	}
	for i, splittable := range job.splittable {
		s, names := source{splittable: splittable}, in.names
		if mappers > 1 {
			names = names[i : i+1]
		}
		if in.kind == textInput {
			s.texts = names
		} else if s.files, err = client.ListInput(files, c, names); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func cutSplits(files store.FileSystem, c *conf.Config, sources []source, mapSlots int) (all []rpc.Split, _ error) {
	for i, s := range sources {
		splits, err := client.CutSplits(files, s.files, c, mapSlots)
		if err != nil {
			return nil, err
		}
		for _, text := range s.texts {
			splits = append(splits, rpc.Split{Text: text})
		}
		for _, split := range splits {
			pieces := slices.Collect(split.Pieces())
			if !s.splittable {
				pieces = wholeFiles(pieces)
			}
			for j := range pieces {
				pieces[j].Source = i
			}
			if len(pieces) > 0 {
				pieces[0].More, pieces[0].Locations = pieces[1:], split.Locations
				all = append(all, pieces[0])
			}
		}
	}
	return all, checkMaps(len(all))
}

// wholeFiles gives each file to the piece that has its start.
func wholeFiles(pieces []rpc.Split) []rpc.Split {
	pieces = slices.DeleteFunc(pieces, func(piece rpc.Split) bool { return piece.Start > 0 })
	for i := range pieces {
		pieces[i].Length = pieces[i].Version.Size
	}
	return pieces
}
