package conf

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// MaxReduces and MaxMaps bound the size of one job.
const (
	MaxMaps    = 1_000_000
	MaxReduces = 100_000
)

// The values of OutputCompressionType.
const (
	CompressNone    = "NONE"
	CompressRecords = "RECORD"
	CompressBlocks  = "BLOCK"
)

// Keys that shape a job's input, sort and output.
var (
	Maps = declare(integer(0, MaxMaps), Declaration{
		Name: "mapreduce.job.maps", OldName: "mapred.map.tasks", Default: "0",
		Meaning: "How many maps to aim for. 0 suits the input and the cluster's slots.",
	})
	Reduces = declare(integer(-1, MaxReduces), Declaration{
		Name: "mapreduce.job.reduces", OldName: "mapred.reduce.tasks", Default: "-1",
		Meaning: "The number of reducers. -1 suits the input and the cluster's slots; 0 writes the maps' output unsorted. A streaming job's default is 1.",
	})
	MinSplitSize = declare(integer(0, math.MaxInt), Declaration{
		Name: "mapreduce.input.fileinputformat.split.minsize", OldName: "mapred.min.split.size", Default: "0",
		Meaning: "The least split size to aim for, in bytes. It beats the maximum.",
	})
	MaxSplitSize = declare(integer(1, math.MaxInt), Declaration{
		Name: "mapreduce.input.fileinputformat.split.maxsize", OldName: "mapred.max.split.size", Default: "134217728",
		Meaning: "The greatest split size to aim for, in bytes.",
	})
	PackSmallFiles = declare(boolean, Declaration{
		Name: "howdah.input.pack", Default: "true",
		Meaning: "Whether one map may read several small files. See [formats](formats.md#small-files).",
	})
	RecursiveInput = declare(boolean, Declaration{
		Name: "mapreduce.input.fileinputformat.input.dir.recursive", OldName: "mapred.input.dir.recursive", Default: "false",
		Meaning: "Whether to read the subdirectories of an input directory. If false, one is an error.",
	})
	MaxLineLength = declare(integer(1, 1<<30), Declaration{
		Name: "mapreduce.input.linerecordreader.line.maxlength", OldName: "mapred.linerecordreader.maxlength", Default: "536870912",
		Meaning: "The longest input line, in bytes. A longer one fails the job, as does one of more than a sixteenth of the task's memory limit.",
	})
	SortMegabytes = declare(number(0.001, 2047), Declaration{
		Name: "mapreduce.task.io.sort.mb", OldName: "io.sort.mb", Default: "256",
		Meaning: "MiB in which a map combines and sorts before it spills to disk. Only the part in use takes memory. Unless it is set, it is at most an eighth of the map's memory limit.",
	})
	MergeWidth = declare(integer(2, 10_000), Declaration{
		Name: "mapreduce.task.io.sort.factor", OldName: "io.sort.factor", Default: "100",
		Meaning: "How many sorted segments are merged at once, up to a third of the limit on open files. More take several passes.",
	})
	CompressMapOutput = declare(boolean, Declaration{
		Name: "mapreduce.map.output.compress", OldName: "mapred.compress.map.output", Default: "false",
		Meaning: "Whether to compress what maps spill and reducers fetch.",
	})
	MapOutputCodec = declare(word, Declaration{
		Name: "mapreduce.map.output.compress.codec", OldName: "mapred.map.output.compression.codec", Default: "snappy",
		Meaning: "The codec for that: any that part files can have.",
	})
	OutputSeparator = declare(verbatim, Declaration{
		Name: "mapreduce.output.textoutputformat.separator", OldName: "mapred.textoutputformat.separator", Default: "\t",
		Meaning: "What stands between key and value in the output.",
	})
	CompressOutput = declare(boolean, Declaration{
		Name: "mapreduce.output.fileoutputformat.compress", OldName: "mapred.output.compress", Default: "false",
		Meaning: "Whether to compress the part files.",
	})
	OutputCodec = declare(word, Declaration{
		Name: "mapreduce.output.fileoutputformat.compress.codec", OldName: "mapred.output.compression.codec", Default: "deflate",
		Meaning: "How to compress them: gzip, deflate, bzip2, zstd, snappy or lz4, or Hadoop's class for one of those.",
	})
	OutputCompressionType = declare(oneOf(CompressNone, CompressRecords, CompressBlocks), Declaration{
		Name: "mapreduce.output.fileoutputformat.compress.type", OldName: "mapred.output.compression.type", Default: CompressRecords,
		Meaning: "What is compressed in a SequenceFile, if the part files are: NONE, RECORD or BLOCK.",
	})
	MarkSuccess = declare(boolean, Declaration{
		Name: "mapreduce.fileoutputcommitter.marksuccessfuljobs", Default: "true",
		Meaning: "Whether a job that succeeds leaves `_SUCCESS` in its output.",
	})
)

// Keys that say what a record is, in the input and in the output.
var (
	InputFormat = declare(class, Declaration{
		Name: "mapred.input.format.class", Default: "TextInputFormat",
		Meaning: "How the input is cut into records (`-inputformat`).",
	})
	RecordDelimiter = declare(verbatim, Declaration{
		Name:    "textinputformat.record.delimiter",
		Meaning: "What ends a record of TextInputFormat, in place of LF, CR and CRLF.",
	})
	KeyValueSeparator = declare(separator, Declaration{
		Name: "mapreduce.input.keyvaluelinerecordreader.key.value.separator", OldName: "key.value.separator.in.input.line", Default: "\t",
		Meaning: "The character that ends a key of KeyValueTextInputFormat. As in Hadoop, any after the first are dropped.",
	})
	LinesPerMap = declare(integer(1, math.MaxInt), Declaration{
		Name: "mapreduce.input.lineinputformat.linespermap", OldName: "mapred.line.input.format.linespermap", Default: "1",
		Meaning: "How many lines NLineInputFormat gives each map.",
	})
	RecordReader = declare(class, Declaration{
		Name:    "stream.recordreader.class",
		Meaning: "The reader of StreamInputFormat (`-inputreader`): StreamXmlRecordReader.",
	})
	RecordBegin = declare(verbatim, Declaration{
		Name:    "stream.recordreader.begin",
		Meaning: "The text with which a record of StreamXmlRecordReader begins.",
	})
	RecordEnd = declare(verbatim, Declaration{
		Name:    "stream.recordreader.end",
		Meaning: "The text with which it ends.",
	})
	OutputFormat = declare(class, Declaration{
		Name: "mapred.output.format.class", Default: "TextOutputFormat",
		Meaning: "How records are written (`-outputformat`).",
	})
	OutputKeyClass = declare(class, Declaration{
		Name: "mapreduce.job.output.key.class", OldName: "mapred.output.key.class", Default: "Text",
		Meaning: "The Writable that SequenceFileOutputFormat makes of a key.",
	})
	OutputValueClass = declare(class, Declaration{
		Name: "mapreduce.job.output.value.class", OldName: "mapred.output.value.class", Default: "Text",
		Meaning: "Likewise for a value.",
	})
	LazyOutputFormat = declare(class, Declaration{
		Name: "mapreduce.output.lazyoutputformat.outputformat", Default: "TextOutputFormat",
		Meaning: "The format under LazyOutputFormat (`-lazyOutput`), which makes no empty part file.",
	})
)

// A Class names one of Hadoop's Java classes, for which howdah has a stand-in.
// Hadoop's own packages are left off, and any other is kept.
type Class string

// ClassOf returns the Class that a user means by name.
func ClassOf(name string) Class {
	if name = strings.TrimSpace(name); strings.HasPrefix(name, "org.apache.hadoop.") {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	return Class(name)
}

// ErrUnknownClass marks a Class that has no stand-in.
var ErrUnknownClass = errors.New("howdah runs no Java, and does not provide the class")

// Unknown returns the error for a class that was to be a role, such as "mapper".
func (c Class) Unknown(role string, known ...Class) error {
	names := make([]string, len(known))
	for i, class := range known {
		names[i] = string(class)
	}
	return fmt.Errorf("%w %s as %s; it has %s", ErrUnknownClass, c, role, strings.Join(names, ", "))
}

func class(text string) (Class, error) { return ClassOf(text), nil }

func separator(text string) (string, error) {
	if text == "" {
		return "", errors.New("want at least one character")
	}
	return text, nil
}
