package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"
)

// reportUsageErrors makes a bad flag an ordinary error, where urfave/cli would
// print the whole help, and lets an operand be called "help".
func reportUsageErrors(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError = onUsageError
		command.HideHelpCommand = len(command.Subcommands) == 0
		reportUsageErrors(command.Subcommands)
	}
}

func onUsageError(cmd *cli.Context, err error, _ bool) error { return misuse(cmd, "%v", err) }

// misuse returns an error about the command line that points to the help.
func misuse(cmd *cli.Context, format string, args ...any) error {
	return fmt.Errorf("%s; see `%s --help`", fmt.Sprintf(format, args...), cmd.Command.HelpName)
}

// requireSubcommand is the action of a command that only groups others.
func requireSubcommand(cmd *cli.Context) error {
	if cmd.Args().Present() {
		return misuse(cmd, "unknown command %q", cmd.Args().First())
	}
	return cmd.Command.Command("help").Action(cmd)
}

// withHelp answers -help for a command that parses its own, Hadoop-style flags.
func withHelp(action cli.ActionFunc) cli.ActionFunc {
	return func(cmd *cli.Context) error {
		if slices.Contains([]string{"-h", "-help", "--help"}, cmd.Args().First()) {
			return showHelp(cmd)
		}
		return action(cmd)
	}
}

// showHelp returns flag.ErrHelp, which ends the command and is no failure.
func showHelp(cmd *cli.Context) error {
	cli.HelpPrinter(cmd.App.Writer, cli.CommandHelpTemplate, cmd.Command)
	return flag.ErrHelp
}

func withoutOperands(action cli.ActionFunc) cli.ActionFunc {
	return func(cmd *cli.Context) error {
		if cmd.Args().Present() {
			return misuse(cmd, "unexpected argument %q", cmd.Args().First())
		}
		return action(cmd)
	}
}

// soleOperand returns the command's one operand, or "" if it has none.
func soleOperand(cmd *cli.Context) (string, error) {
	words, err := operands(cmd, 1)
	if err != nil {
		return "", err
	}
	return words[0], nil
}

// operands returns that many, of which those that are missing are "". It also applies
// the flags among and after them, which urfave/cli leaves unparsed.
func operands(cmd *cli.Context, count int) (words []string, err error) {
	trailing := flag.NewFlagSet(cmd.Command.Name, flag.ContinueOnError)
	trailing.SetOutput(io.Discard)
	for _, f := range cmd.Command.Flags {
		if f == cli.HelpFlag {
			continue // so that Parse reports it
		}
		if err := f.Apply(trailing); err != nil {
			return nil, err
		}
	}
	for rest := cmd.Args().Slice(); len(rest) > 0; rest = trailing.Args() {
		if len(words) == count {
			return nil, misuse(cmd, "unexpected argument %q", rest[0])
		}
		words = append(words, rest[0])
		if err := trailing.Parse(rest[1:]); errors.Is(err, flag.ErrHelp) {
			return nil, showHelp(cmd)
		} else if err != nil {
			return nil, misuse(cmd, "%v", err)
		}
	}
	trailing.Visit(func(f *flag.Flag) { err = errors.Join(err, cmd.Set(f.Name, f.Value.String())) })
	return append(words, make([]string, count-len(words))...), err
}
