package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

func revokeCommand() *cli.Command {
	return &cli.Command{
		Name:        "revoke",
		Usage:       "shut a user or a daemon out, at once",
		ArgsUsage:   "user NAME | tasktracker NAME | jobtracker NAME",
		Description: "It ends every certificate that the holder has had so far. A user's jobs run on. `howdah admin renew` lets the holder back in.",
		Action:      runRevoke,
	}
}

func certificatesCommand() *cli.Command {
	return &cli.Command{Name: "certificates", Usage: "list the certificates that were issued, and their states", Action: withSite(listCertificates)}
}

// latestCertificates is empty in any directory but the authority's.
func latestCertificates(c *conf.Config) (map[rpc.Holder]rpc.Peer, error) {
	issued, err := rpc.Register(conf.KeysDir.Get(c))
	latest := map[rpc.Holder]rpc.Peer{}
	for _, peer := range issued {
		latest[peer.Holder()] = peer
	}
	return latest, err
}

func runRevoke(cmd *cli.Context) error {
	words, err := operands(cmd, 2)
	if err != nil {
		return err
	}
	holder, err := parseHolder(cmd, words[0], words[1])
	if err != nil {
		return err
	}
	c, err := loadSite()
	if err != nil {
		return err
	}
	latest, err := latestCertificates(c)
	if err != nil {
		return err
	}
	if _, known := latest[holder]; !known && len(latest) > 0 {
		return fmt.Errorf("the %v has had no certificate; `howdah admin certificates` lists those who have", holder)
	}
	leader, err := connect(c)
	if err != nil {
		return err
	}
	defer leader.Close()
	revocation := rpc.Revocation{Holder: holder, Through: max(time.Now().UnixNano(), latest[holder].Issued)}
	if _, err := rpc.Revoke.Call(cmd.Context, leader, revocation); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.App.Writer, "Revoked every certificate that the %v has had so far.\n", holder)
	return err
}

// revocations asks the cluster.
func revocations(cmd *cli.Context, c *conf.Config) (rpc.Revocations, error) {
	leader, err := connect(c)
	if err != nil {
		return nil, err
	}
	defer leader.Close()
	return rpc.ListRevocations.Call(cmd.Context, leader, rpc.Empty{})
}

func listCertificates(cmd *cli.Context, c *conf.Config) error {
	issued, err := rpc.Register(conf.KeysDir.Get(c))
	if err != nil {
		return err
	}
	if len(issued) == 0 {
		return fmt.Errorf("no certificate was issued from %s; do this with the directory that `howdah init` made", conf.KeysDir.Get(c))
	}
	revoked, unasked := revocations(cmd, c)
	table := tabwriter.NewWriter(cmd.App.Writer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROLE\tNAME\tISSUED\tEXPIRES\tSTATE")
	for _, peer := range issued {
		role, expires, state := peer.Role, "renews itself", "valid"
		if peer.Administrator {
			role = rpc.RoleAdministrator
		}
		end := time.Unix(0, peer.Expires)
		if peer.Role == rpc.RoleUser {
			expires = end.Format(time.DateOnly)
		}
		switch {
		case revoked.Cover(peer):
			state = "revoked"
		case peer.Role == rpc.RoleUser && time.Now().After(end):
			state = "expired"
		case unasked != nil:
			state = "unknown"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", role, peer.Name, time.Unix(0, peer.Issued).Format(time.DateOnly), expires, state)
	}
	if unasked != nil {
		unasked = fmt.Errorf("cannot tell which are revoked: %w", unasked)
	}
	return cmp.Or(table.Flush(), unasked)
}

// usersNotices announces the expiries of the users whom this directory's authority
// has let in, and who are not shut out already.
func usersNotices(cmd *cli.Context, c *conf.Config) (notices []string) {
	latest, _ := latestCertificates(c) // `admin certificates` reports a damaged register
	ending := map[string]rpc.Peer{}
	for holder, peer := range latest {
		end := time.Unix(0, peer.Expires)
		if notice := rpc.ExpiryNotice(holder, end); notice != "" && holder.Role == rpc.RoleUser && time.Now().Before(end) {
			ending[notice] = peer
		}
	}
	if len(ending) > 0 {
		revoked, _ := revocations(cmd, c) // without them, there is only a notice too many
		maps.DeleteFunc(ending, func(_ string, peer rpc.Peer) bool { return revoked.Cover(peer) })
	}
	return slices.Sorted(maps.Keys(ending))
}
