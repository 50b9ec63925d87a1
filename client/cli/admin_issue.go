package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/urfave/cli/v2"

	"howdah/conf"
	"howdah/rpc"
)

const (
	day         = 24 * time.Hour
	maxUserDays = 3650
)

// isHolderName admits the accounts of Unix, of a Windows domain, and with a realm.
func isHolderName(name string) bool {
	const longest, marks = 64, `.@\$+-` // none of which may come first
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_"+marks, r)
	}
	return len(name) <= longest && strings.IndexAny(name, marks) != 0 && !strings.ContainsFunc(name, odd)
}

// An order is one run of `admin issue` or `admin renew`.
type order struct {
	*cli.Context
	site      *conf.Config
	authority *rpc.Authority
	holder    rpc.Holder
	dir       string // or "" for the usual place
	// previous is the holder's latest certificate, if this is a renewal.
	previous *rpc.Peer
}

func issueCommand() *cli.Command {
	return &cli.Command{
		Name:      "issue",
		Usage:     "make the key of a new user or daemon",
		ArgsUsage: "user NAME DIR | tasktracker NAME [DIR] | jobtracker NAME [DIR]",
		Description: "A user's NAME is their Unix account, and DIR becomes their configuration directory. A daemon's key goes\n" +
			"into DIR, or else where its host gets it from. It needs the authority's key, and no running cluster.",
		Flags: userFlags(), Action: func(cmd *cli.Context) error { return runOrder(cmd, false) },
	}
}

func renewCommand() *cli.Command {
	return &cli.Command{
		Name:      "renew",
		Usage:     "make another key for a user or daemon, or extend the authority",
		ArgsUsage: "user NAME [DIR] | tasktracker NAME [DIR] | jobtracker NAME [DIR] | authority",
		Description: "A user's DIR is their configuration directory or a new one; without it, you renew your own key.\n" +
			"The old key works until it expires or is revoked. Daemons need this only if their key is lost or revoked.",
		Flags: userFlags(), Action: func(cmd *cli.Context) error { return runOrder(cmd, true) },
	}
}

func userFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "days", Value: int(rpc.UserLifetime / day), Usage: "a user's certificate lasts `N` days"},
		&cli.BoolFlag{Name: "administrator", Usage: "the user may do everything; a renewal keeps this unless it is given"},
	}
}

func runOrder(cmd *cli.Context, renew bool) error {
	words, err := operands(cmd, 3)
	if err != nil {
		return err
	}
	o := order{Context: cmd, dir: words[2]}
	if o.site, err = loadSite(); err != nil {
		return err
	}
	if _, err := configuredJobTrackers(o.site); err != nil {
		return err
	}
	if o.authority, err = rpc.OpenAuthority(conf.KeysDir.Get(o.site)); err != nil {
		return err
	}
	if renew && slices.Equal(words, []string{rpc.TheAuthority.String(), "", ""}) {
		return o.extendAuthority()
	}
	if o.holder, err = parseHolder(cmd, words[0], words[1]); err != nil {
		return err
	}
	latest, err := latestCertificates(o.site)
	switch previous, known := latest[o.holder]; {
	case err != nil:
		return err
	case renew && !known:
		return fmt.Errorf("the %v has had no certificate; make one with `howdah admin issue`", o.holder)
	case renew:
		o.previous = &previous
	}
	if o.holder.Role == rpc.RoleUser {
		return o.issueUser()
	}
	return o.issueDaemon()
}

func parseHolder(cmd *cli.Context, role, name string) (rpc.Holder, error) {
	holder := rpc.Holder{Role: rpc.Role(role), Name: name}
	switch {
	case !slices.Contains([]rpc.Role{rpc.RoleUser, rpc.RoleTaskTracker, rpc.RoleJobTracker}, holder.Role) || name == "":
		return holder, misuse(cmd, "say user, tasktracker or jobtracker, and then the name")
	case !isHolderName(name):
		return holder, fmt.Errorf("%+q is not the name of a Unix account or a daemon", name)
	}
	return holder, nil
}

func (o order) extendAuthority() error {
	if err := o.authority.Extend(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(o.App.Writer, "The authority lasts until %s. Copy %s to every host and user, and restart the daemons.\n",
		o.authority.Expires().Format(time.DateOnly), filepath.Join(conf.KeysDir.Get(o.site), rpc.AuthorityFile))
	return err
}

// write puts the key into a keys directory. One that was named gets the authority's certificate too.
func (o order) write(dir, file string, peer rpc.Peer) error {
	authority := o.authority.In(dir)
	issue := authority.Issue
	if o.previous != nil {
		issue = authority.Reissue
	}
	if err := issue(file, peer); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; `howdah admin renew %v` replaces it", rpc.KeyFile(dir, file), o.holder)
	} else if err != nil {
		return err
	}
	if o.dir == "" {
		return nil
	}
	return authority.Introduce()
}

func (o order) issueDaemon() error {
	if o.IsSet("days") || o.IsSet("administrator") {
		return misuse(o.Context, "--days and --administrator are for users; a daemon renews its own certificate")
	}
	dir := o.dir
	if dir == "" {
		members, err := configuredMembers(o.site)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(members, func(m member) bool { return m.Name == o.holder.Name && m.role == o.holder.Role })
		if i < 0 {
			return fmt.Errorf("no %v is configured in %s; add it there first, or name a directory for its key", o.holder, o.site.Dir())
		}
		dir = o.site.KeysDirFor(members[i].Host())
	}
	if o.holder.Name == rpc.UserHolder {
		return fmt.Errorf("a daemon cannot be called %q", rpc.UserHolder)
	}
	if err := o.write(dir, o.holder.Name, rpc.Peer{Name: o.holder.Name, Role: o.holder.Role}); err != nil {
		return err
	}
	next := "The daemon reads it when it starts"
	if o.dir == "" && conf.HostDir.Get(o.site) != "" {
		next = scriptPath("push-conf.sh") + " sends it to its host"
	}
	_, err := fmt.Fprintf(o.App.Writer, "Wrote %s. %s.\n", rpc.KeyFile(dir, o.holder.Name), next)
	return err
}
