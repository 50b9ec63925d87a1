package fsshell

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"howdah/client"
)

type command struct {
	name        string
	flags       string // without their dashes, with spaces between
	implied     string // a flag that the name stands for
	operands    string
	least, most int
	summary     string
	run         func(*session, []string) error
}

const many = math.MaxInt

func commands() []command {
	return []command{
		{"cat", "", "", "PATH...", 1, many, "Prints files as they are.", (*session).cat},
		{"chgrp", "R", "", "GROUP PATH...", 2, many, "Changes the group; -R of all that a directory holds.", (*session).chgrp},
		{"chmod", "R", "", "MODE PATH...", 2, many, "Changes the mode to one such as 750 or u+w,go-rX; -R of all that a directory holds.", (*session).chmod},
		{"chown", "R", "", "[OWNER][:GROUP] PATH...", 2, many, "Changes the owner and the group; -R of all that a directory holds.", (*session).chown},
		{"copyFromLocal", "f", "", "LOCAL... [PATH]", 1, many, "The same as -put.", (*session).put},
		{"copyToLocal", "f", "", "PATH... [LOCAL]", 1, many, "The same as -get.", (*session).get},
		{"count", "q h", "", "[PATH...]", 0, many, "Counts directories, files and bytes. -q puts first the quotas of names and of space, and what is left of each; -h rounds.", (*session).count},
		{"cp", "f", "", "PATH... PATH", 2, many, "Copies files and directories; -f replaces files.", (*session).cp},
		{"du", "s h", "", "[PATH...]", 0, many, "Prints the size of each entry, and its size with all replicas. -s sums up a directory; -h rounds.", (*session).du},
		{"dus", "h", "s", "[PATH...]", 0, many, "The same as -du -s.", (*session).du},
		{"expunge", "immediate", "", "", 0, 0, "Deletes the trash's checkpoints that are older than fs.trash.interval, and makes a new one; -immediate empties the trash.", (*session).expunge},
		{"get", "f", "", "PATH... [LOCAL]", 1, many, "Copies to this machine; -f replaces files.", (*session).get},
		{"getmerge", "nl skip-empty-file", "", "PATH... LOCAL", 2, many, "Joins files, and the files in directories, into one on this machine, which it replaces. -nl adds a newline after each, with -skip-empty-file unless it is empty.", (*session).getmerge},
		{"head", "", "", "PATH", 1, 1, "Prints a file's first kilobyte.", (*session).head},
		{"help", "", "", "[COMMAND...]", 0, many, "Explains commands.", (*session).help},
		{"ls", "C d h R t S r", "", "[PATH...]", 0, many, "Lists files: -C paths only, -d directories themselves, -h with rounded sizes, -R recursively, -t newest first, -S largest first, -r in reverse.", (*session).ls},
		{"lsr", "C d h t S r", "R", "[PATH...]", 0, many, "The same as -ls -R.", (*session).ls},
		{"mkdir", "p", "", "PATH...", 1, many, "Makes directories; -p with their parents, unless they exist.", (*session).mkdir},
		{"moveFromLocal", "", "", "LOCAL... PATH", 2, many, "Moves from this machine.", (*session).moveFromLocal},
		{"mv", "", "", "PATH... PATH", 2, many, "Moves or renames, and replaces nothing. Between file systems it copies, and then removes.", (*session).mv},
		{"put", "f", "", "LOCAL... [PATH]", 1, many, "Copies from this machine, or from standard input if LOCAL is -; -f replaces files.", (*session).put},
		{"rm", "f r R skipTrash", "", "PATH...", 1, many, "Deletes files, and with -r or -R directories, into the trash if fs.trash.interval is set. -f passes over what is missing.", (*session).rm},
		{"rmdir", "-ignore-fail-on-non-empty", "", "PATH...", 1, many, "Deletes empty directories.", (*session).rmdir},
		{"rmr", "f skipTrash", "r", "PATH...", 1, many, "The same as -rm -r.", (*session).rm},
		{"stat", "", "", "[FORMAT] PATH...", 1, many, "Prints FORMAT, or %y: %n name, %F type, %b bytes, %y and %Y time of change in UTC and in ms, %u owner, %g group, %a and %A mode, %r replicas, %o block size.", (*session).stat},
		{"tail", "", "", "PATH", 1, 1, "Prints a file's last kilobyte.", (*session).tail},
		{"test", "e d f s z", "", "PATH", 1, 1, "Exits with 0 if the path -e exists, -d is a directory, -f is a file, -s is not empty or -z is empty; else with 1.", (*session).test},
		{"text", "", "", "PATH...", 1, many, "Prints files as text: decompressed, or a SequenceFile's keys and values.", (*session).text},
		{"touchz", "", "", "PATH...", 1, many, "Makes empty files.", (*session).touchz},
		{"usage", "", "", "[COMMAND...]", 0, many, "Prints the syntax of commands.", (*session).usage},
	}
}

// Verbs lists the commands, with their dashes.
func Verbs() (verbs []string) {
	for _, c := range commands() {
		verbs = append(verbs, "-"+c.name)
	}
	return verbs
}

func findCommand(name string) (*command, bool) {
	for _, c := range commands() {
		if c.name == strings.TrimLeft(name, "-") {
			return &c, true
		}
	}
	return nil, false
}

// parse sets the session's command and flags. As in Hadoop, flags come first.
func (s *session) parse(args []string) (operands []string, err error) {
	if len(args) == 0 {
		return nil, usageError("Name a command")
	}
	c, known := findCommand(args[0])
	switch {
	case !known:
		return nil, usageError("Unknown command")
	case !strings.HasPrefix(args[0], "-"):
		return nil, usageError("Unknown command; did you mean -" + c.name + "?")
	}
	s.command, s.flags = c, map[string]bool{}
	if c.implied != "" {
		s.flags[c.implied] = true
	}
	for operands = args[1:]; len(operands) > 0; operands = operands[1:] {
		flag, isFlag := strings.CutPrefix(operands[0], "-")
		if flag == "-" && isFlag {
			operands = operands[1:]
			break
		}
		if !isFlag || flag == "" || c.takesAsOperand(operands[0]) {
			break
		}
		if !slices.Contains(strings.Fields(c.flags), flag) {
			return nil, usageError("Illegal option -" + flag)
		}
		s.flags[flag] = true
	}
	switch {
	case len(operands) < c.least:
		return nil, usageError(fmt.Sprintf("Not enough arguments: expected %d but got %d", c.least, len(operands)))
	case len(operands) > c.most:
		return nil, usageError(fmt.Sprintf("Too many arguments: expected %d but got %d", c.most, len(operands)))
	case slices.Contains(operands, ""): // an unset variable, which must not come to mean "."
		return nil, usageError("An argument is empty")
	}
	return operands, nil
}

// takesAsOperand reports whether arg is no flag, in spite of its dash.
func (c *command) takesAsOperand(arg string) bool {
	return c.name == "help" || c.name == "usage" || c.name == "chmod" && validMode.MatchString(arg)
}

func (c *command) syntax() string {
	words := []string{"-" + c.name}
	for flag := range strings.FieldsSeq(c.flags) {
		words = append(words, "[-"+flag+"]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.operands), " "))
}

const usagePrefix = "Usage: howdah fs [-D KEY=VALUE] [-conf FILE] [-fs URI]"

func (s *session) explain(args []string, misuse usageError) {
	if len(args) == 0 {
		describeAll(s.Stderr, false)
		return
	}
	fmt.Fprintln(s.Stderr, client.Printable(args[0]+": "+misuse.Error()))
	if s.command == nil {
		fmt.Fprintln(s.Stderr, "`howdah fs -help` lists the commands.")
	} else {
		fmt.Fprintln(s.Stderr, usagePrefix, s.command.syntax())
	}
}

func (s *session) help(names []string) error  { return s.describe(names, true) }
func (s *session) usage(names []string) error { return s.describe(names, false) }

func (s *session) describe(names []string, withSummary bool) error {
	if len(names) == 0 {
		describeAll(s.out, withSummary)
	}
	for _, name := range names {
		c, known := findCommand(name)
		if !known {
			return usageError("Unknown command " + name)
		}
		fmt.Fprintln(s.out, usagePrefix, c.syntax())
		if withSummary {
			fmt.Fprintf(s.out, "  %s\n", c.summary)
		}
	}
	return nil
}

func describeAll(w io.Writer, withSummaries bool) {
	fmt.Fprintln(w, usagePrefix, "COMMAND")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %s\n", c.syntax())
		if withSummaries {
			fmt.Fprintf(w, "      %s\n", c.summary)
		}
	}
	fmt.Fprintln(w, "A PATH is a path or a file://, hdfs:// or s3a:// URI, and may hold * ? [a-z] [^_] {a,b}.")
}
