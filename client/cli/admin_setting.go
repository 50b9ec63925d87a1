package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

func settingCommand() *cli.Command {
	return &cli.Command{
		Name:      "setting",
		Usage:     "print a key's value in the site files, or its default, without asking the cluster",
		ArgsUsage: "KEY",
		Action: func(cmd *cli.Context) error {
			key, err := soleOperand(cmd)
			if err != nil {
				return err
			}
			if key == "" {
				return misuse(cmd, "name a key")
			}
			c, err := loadSite()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.App.Writer, c.Lookup(key))
			return err
		},
	}
}
