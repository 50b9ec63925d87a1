// Package cli holds howdah's commands, and the embedded cluster that `jar`
// starts when no other is configured.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"howdah/client"
)

const (
	version = "0.1.0-dev"
	// hadoopVersion leads the output of `version`, because clients such as mrjob
	// choose their syntax by the first number that they find there.
	hadoopVersion = "3.4.2"
)

// Main runs the command that the process's arguments name, and exits.
func Main() { os.Exit(runApp(os.Args, os.Stdout, os.Stderr)) }

// runApp is the one place where an error becomes a message and an exit code.
func runApp(args []string, stdout, stderr io.Writer) (exitCode int) {
	app := &cli.App{
		Name:    "howdah",
		Version: version,
		Usage:   "a MapReduce cluster in one binary",
		Description: "HOWDAH_CONF_DIR (else HADOOP_CONF_DIR) names the configuration directory.\n" +
			"With no JobTracker configured, a job runs on an embedded cluster.",
		Commands: []*cli.Command{
			newCommand(), jarCommand(), streamingCommand(), jobCommand(), queueCommand(), mradminCommand(), webCommand(), fsCommand(), initCommand(), jobTrackerCommand(), taskTrackerCommand(),
			adminCommand(), completionCommand(), versionCommand(), programCommand(),
		},
		Action:         requireSubcommand,
		OnUsageError:   onUsageError,
		ExitErrHandler: func(*cli.Context, error) {}, // urfave/cli would print and exit by itself
		Writer:         stdout,
		ErrWriter:      stderr,
	}
	reportUsageErrors(app.Commands)

	err := app.Run(args)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if message := errorLine(err); message != "" {
		fmt.Fprintln(stderr, "howdah:", message)
	}
	if coded, ok := errors.AsType[cli.ExitCoder](err); ok {
		return coded.ExitCode()
	}
	return 1
}

func errorLine(err error) string {
	return client.Printable(strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; "))
}

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:  "version",
		Usage: "print howdah's version, and the Hadoop whose command line it accepts",
		Action: withoutOperands(func(cmd *cli.Context) error {
			_, err := fmt.Fprintf(cmd.App.Writer, "Hadoop %s (howdah %s)\n", hadoopVersion, version)
			return err
		}),
	}
}
