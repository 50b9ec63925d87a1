package streaming

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store/format"
	"howdah/store/text"
	"howdah/tasktracker/child"
)

// A command is a step that is a process: it is given records as lines, and each
// line that it prints is a record.
type command struct {
	role, line string
	words      []string

	inSeparator            string
	keysOnlyIn, valuesOnly bool
	outSeparator           string
	keyFields              int
	keysOnlyOut            bool
	// echoes says that it prints the keys that it is given, however few fields they have.
	echoes bool
}

// newCommand returns nil if the step is no command.
func (j *Job) newCommand(step conf.StepKeys, pipes conf.PipeKeys) *command {
	line := step.Command.Get(j.conf)
	c := &command{
		role: step.Role, line: line, words: Words(line),
		inSeparator: pipes.InputSeparator.Get(j.conf), keysOnlyIn: pipes.Input.Get(j.conf) == conf.KeyOnlyText,
		outSeparator: pipes.OutputSeparator.Get(j.conf), keysOnlyOut: pipes.Output.Get(j.conf) == conf.KeyOnlyText,
		keyFields: pipes.KeyFields.Get(j.conf),
	}
	if len(c.words) == 0 {
		return nil
	}
	if advice := shellAdvice(c.role, line); advice != "" {
		j.warnf("%s", advice)
	}
	j.commands = append(j.commands, c)
	return c
}

func (c *command) run(task *child.Task, in records, out format.Emitter) error {
	return c.pipe(task, func(to *text.Writer) {
		for key, r := range in {
			line := append(to.Begin(), key...)
			if !c.keysOnlyIn {
				line = append(append(line, c.inSeparator...), r.value...)
			}
			if to.EndRepeated(line, r.count); to.Err() != nil {
				return
			}
		}
	}, out)
}

// runUnheard is for a reducer with no input. Hadoop runs it, and drops the
// records and counters that it prints.
func (c *command) runUnheard(task *child.Task) error {
	return c.converse(task, newStderr(task, false), func(*text.Writer) {}, func(lines *text.Reader) error {
		for _, ok := lines.Next(); ok; _, ok = lines.Next() {
		}
		return nil
	})
}

// pipe runs the command on the lines that feed writes, from a goroutine of its own.
func (c *command) pipe(task *child.Task, feed func(*text.Writer), out format.Emitter) error {
	return c.converse(task, newStderr(task, true), feed, func(lines *text.Reader) error {
		for out.Err() == nil {
			if block := lines.NextBlock(); block != "" {
				c.emitBlock(block, out)
			} else if line, ok := lines.Next(); ok {
				c.emit(line, out)
			} else {
				break
			}
		}
		return out.Err()
	})
}

// emitBlock takes lines that each end in LF.
func (c *command) emitBlock(block string, out format.Emitter) {
	simple := !c.keysOnlyOut && c.keyFields <= 1 && len(c.outSeparator) == 1
	if plain, ok := out.(*format.TextWriter); ok && simple && plain.Separator == c.outSeparator {
		// A line that has the separator would only be put together again.
		size, lines := separatedLines(block, c.outSeparator[0])
		plain.Lines.WriteBlock(block[:size], lines)
		block = block[size:]
	}
	for block != "" {
		end := strings.IndexByte(block, '\n')
		if !simple {
			c.emit(block[:end], out)
		} else if size := strings.IndexByte(block[:end], c.outSeparator[0]); size >= 0 {
			out.Emit(block[:size], block[size+1:end])
		} else {
			out.Emit(block[:end], "")
		}
		block = block[end+1:]
	}
}

// separatedLines measures the lines before the first that has no separator.
func separatedLines(block string, separator byte) (size int, lines int64) {
	for size < len(block) {
		end := size + strings.IndexByte(block[size:], '\n')
		if strings.IndexByte(block[size:end], separator) < 0 {
			break
		}
		size, lines = end+1, lines+1
	}
	return size, lines
}

func (c *command) emit(line string, out format.Emitter) {
	if c.keysOnlyOut {
		out.EmitKey(line)
	} else {
		out.Emit(c.cut(line))
	}
}

// cut divides a line into a key and a value.
func (c *command) cut(line string) (key, value string) {
	for start, fields := 0, c.keyFields; ; fields-- {
		size := strings.Index(line[start:], c.outSeparator)
		if size < 0 && c.echoes {
			return strings.TrimSuffix(line, c.outSeparator), ""
		} else if size < 0 {
			return line, ""
		}
		end := start + size
		if start = end + len(c.outSeparator); fields <= 1 {
			return line[:end], line[start:]
		}
	}
}

func (c *command) locate(task *child.Task) (launch, error) {
	found, err := prepare(c.words, environment(task), task.WorkDir)
	return found, c.cannotStart(err)
}

func (c *command) cannotStart(cause error) error {
	if cause == nil {
		return nil
	}
	return c.withAdvice(fmt.Errorf("cannot start the %s %.200q: %w", c.role, c.line, cause))
}

func (c *command) withAdvice(err error) error {
	if advice := shellAdvice(c.role, c.line); advice != "" {
		return fmt.Errorf("%w\n%s", err, advice)
	}
	return err
}

func (c *command) converse(task *child.Task, said *stderr, feed func(*text.Writer), collect func(*text.Reader) error) error {
	found, err := c.locate(task)
	if err != nil {
		return err
	}
	p, err := startProcess(found, task.Beat)
	if err != nil {
		return c.cannotStart(err)
	}
	options := task.Lines
	options.Borrow = true
	state, err := p.converse(feed, said.read, func() error {
		lines := text.NewReader(p.stdout, fmt.Sprintf("the %s's output%s", c.role, describeInput(task)), options)
		return cmp.Or(collect(lines), lines.Err())
	})
	if err != nil || state.Success() || !conf.ExitIsFailure.Get(task.Conf) {
		return err
	}
	headline := fmt.Sprintf("subprocess failed with code %s: the %s %.200q%s", describeExit(state), c.role, c.line, describeInput(task))
	return c.withAdvice(errors.New(headline + said.explain()))
}

// describeExit starts with the code that Hadoop would give.
func describeExit(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("%d (%s)", 128+int(status.Signal()), state)
	}
	return fmt.Sprint(state.ExitCode())
}

func describeInput(task *child.Task) string {
	if split := task.Split; task.Attempt.Task.Kind == rpc.MapTask {
		return fmt.Sprintf(" on %s (bytes %d to %d)", split.Path, split.Start, split.Start+split.Length)
	}
	return ""
}
