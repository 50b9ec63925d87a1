package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

func webCommand() *cli.Command {
	return &cli.Command{
		Name:        "web",
		Usage:       "print a link that logs you in to the cluster's web pages",
		ArgsUsage:   "[JOBTRACKER]",
		Description: "The link is for the JobTracker that is named, or else the first that answers.",
		Action:      printLoginLink,
	}
}

func printLoginLink(cmd *cli.Context) error {
	name, err := soleOperand(cmd)
	if err != nil {
		return err
	}
	c, err := loadSite()
	if err != nil {
		return err
	}
	user, err := connect(c)
	if err != nil {
		return err
	}
	defer user.Close()
	server := user.Leader
	if name != "" {
		if _, err := jobTrackerKind.choose(c, name); err != nil {
			return err
		}
		all, _ := c.JobTrackers() // which choose has read
		named := all[slices.IndexFunc(all, func(d conf.Daemon) bool { return d.Name == name })]
		server = rpc.DialLeader([]conf.Daemon{named}, user.keys)
		defer server.Close()
	}
	login, err := rpc.NewLogin.Call(cmd.Context, server, rpc.Empty{})
	if name != "" && rpc.CodeOf(err) == rpc.Unavailable {
		return fmt.Errorf("%s does not answer; with no name, `howdah web` finds a JobTracker that does", name)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.App.ErrWriter, "This link logs one browser in as you, within %.0f minutes.\n", rpc.LoginLifetime.Minutes())
	if login.Fingerprint != "" {
		fmt.Fprintf(cmd.App.ErrWriter, "If the browser warns of the certificate, check that its SHA-256 fingerprint is %s.\n", login.Fingerprint)
	}
	_, err = fmt.Fprintln(cmd.App.Writer, login.Link)
	return err
}
