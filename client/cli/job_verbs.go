package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// refusalExit is Hadoop's exit code for bad usage or a request that cannot be met.
	refusalExit = 255
	// none fills a column of Hadoop's for which howdah has nothing.
	none = "N/A"
)

// A verb is one form of `job`, `queue` or `mradmin`.
type verb struct {
	// form is the verb and its operands. A word in brackets is optional, and one
	// that is not in capitals stands for itself. With [OPTIONS], bind checks it all.
	form    string
	meaning string
	bind    binder
}

// A binder checks operands that fit a verb's form, before any cluster is asked.
type binder func(operands []string) (request, error)

type request func(context.Context, *session) error

// A session is what a request works with.
type session struct {
	*account
	conf *conf.Config
	out  *bufio.Writer
	log  io.Writer
	// onTerminal says that out is one.
	onTerminal bool
}

func verbCommand(name, usage string, verbs []verb) *cli.Command {
	var description strings.Builder
	table := tabwriter.NewWriter(&description, 0, 0, 2, ' ', 0)
	for _, v := range verbs {
		fmt.Fprintf(table, "%s\t%s\n", v.form, v.meaning)
	}
	_ = table.Flush() // a Builder takes everything
	return &cli.Command{
		Name:            name,
		Usage:           usage,
		ArgsUsage:       "[generic options] -VERB [OPERANDS]",
		Description:     strings.TrimSpace(description.String()),
		SkipFlagParsing: true,
		HideHelp:        true,
		Action:          withHelp(func(cmd *cli.Context) error { return runVerb(cmd, verbs) }),
	}
}

func runVerb(cmd *cli.Context, verbs []verb) error {
	c, args, err := loadGenericOptions(cmd.Args().Slice())
	if err != nil {
		return cli.Exit(err, refusalExit)
	}
	do, err := bindVerb(cmd, verbs, args)
	if err != nil {
		return cli.Exit(err, refusalExit)
	}
	account, err := connect(c)
	if err != nil {
		return err
	}
	defer account.Close()

	stdout, isFile := cmd.App.Writer.(*os.File)
	s := &session{account, c, bufio.NewWriter(cmd.App.Writer), cmd.App.ErrWriter, isFile && isatty.IsTerminal(stdout.Fd())}
	if err = do(cmd.Context, s); rpc.CodeOf(err) == rpc.Refused {
		err = cli.Exit(err, refusalExit)
	}
	return errors.Join(err, s.out.Flush())
}

func bindVerb(cmd *cli.Context, verbs []verb, args []string) (request, error) {
	if len(args) == 0 {
		return nil, misuse(cmd, "usage: %s %s", cmd.Command.HelpName, cmd.Command.ArgsUsage)
	}
	for _, v := range verbs {
		switch form := strings.Fields(v.form); {
		case fits(form, args), form[0] == args[0] && slices.Contains(form, "[OPTIONS]"):
			return v.bind(args[1:])
		case form[0] == args[0]:
			return nil, fmt.Errorf("usage: %s %s", cmd.Command.HelpName, v.form)
		}
	}
	return nil, misuse(cmd, "unknown option %q", args[0])
}

// fits reports whether args have a form, with or without its optional word.
func fits(form, args []string) bool {
	if len(args) < len(form) {
		form = slices.DeleteFunc(slices.Clone(form), func(word string) bool { return word[0] == '[' })
	}
	return slices.EqualFunc(form, args, func(word, arg string) bool {
		word = strings.Trim(word, "[]")
		return word == arg || word == strings.ToUpper(word)
	})
}
