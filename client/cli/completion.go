package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"howdah/client/examples"
	"howdah/client/fsshell"
	"howdah/client/streaming"
)

// Each script asks `howdah completion words` what may follow the words so far,
// and offers files too. urfave/cli's own completion is not used: it runs the
// command that is being typed if that holds a "--".
var completionScripts = map[string]string{
	"bash": `_howdah() {
  COMPREPLY=($(compgen -W "$("$1" completion words "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)" -- "$2"))
}
complete -o default -F _howdah howdah
`,
	"zsh": `_howdah() {
  compadd -- ${(f)"$($words[1] completion words "${(@)words[2,CURRENT-1]}" 2>/dev/null)"} || _files
}
compdef _howdah howdah
`,
	"fish": `complete -c howdah -a '(howdah completion words (commandline -opc)[2..])'
`,
}

func completionCommand() *cli.Command {
	command := &cli.Command{
		Name:        "completion",
		Usage:       "print a script that completes howdah's commands in a shell",
		Description: "In ~/.bashrc: eval \"$(howdah completion bash)\". Likewise for zsh, after compinit, and for fish.",
		Action:      requireSubcommand,
		Subcommands: []*cli.Command{{
			Name: "words", Hidden: true, SkipFlagParsing: true, HideHelp: true,
			Action: func(cmd *cli.Context) error {
				_, err := fmt.Fprintln(cmd.App.Writer, strings.Join(nextWords(cmd.App, cmd.Args().Slice()), "\n"))
				return err
			},
		}},
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: shell, Usage: "the script for " + shell,
			Action: withoutOperands(func(cmd *cli.Context) error {
				_, err := fmt.Fprint(cmd.App.Writer, completionScripts[shell])
				return err
			}),
		})
	}
	return command
}

// nextWords lists the commands and options that may follow those typed.
func nextWords(app *cli.App, typed []string) (words []string) {
	command := &cli.Command{Subcommands: app.Commands}
	for len(typed) > 0 && command.Command(typed[0]) != nil {
		command, typed = command.Command(typed[0]), typed[1:]
	}
	if command.SkipFlagParsing {
		return nextHadoopWords(command, typed)
	}
	if len(typed) == 0 {
		for _, sub := range command.VisibleCommands() {
			words = append(words, sub.Name)
		}
	}
	for _, flag := range command.VisibleFlags() {
		words = append(words, "--"+flag.Names()[0])
	}
	return words
}

// nextHadoopWords is for the commands that parse their own arguments.
func nextHadoopWords(command *cli.Command, typed []string) []string {
	_, isStreamingJar := cutStreamingJar(typed)
	var words []string
	switch {
	case command.Name == "streaming", command.Name == "jar" && isStreamingJar:
		return optionsIn(streaming.Usage())
	case command.Name == "jar" && len(typed) == 0:
		return []string{examplesProgram}
	case command.Name == "jar" && slices.Equal(typed, []string{examplesProgram}):
		return firstWords(examples.Usage())
	case command.Name == "fs":
		words = fsshell.Verbs()
	default:
		words = optionsIn(command.Description)
	}
	if slices.ContainsFunc(typed, func(word string) bool { return slices.Contains(words, word) }) {
		return nil // one verb is all that these take
	}
	return words
}

// optionsIn returns the options that a help text describes, one to a line.
func optionsIn(help string) []string {
	return slices.DeleteFunc(firstWords(help), func(word string) bool { return word[0] != '-' })
}

func firstWords(text string) (words []string) {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 0 {
			words = append(words, fields[0])
		}
	}
	return words
}
