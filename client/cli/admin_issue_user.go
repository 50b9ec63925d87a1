package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
)

func (o order) issueUser() error {
	days := o.Int("days")
	if days < 1 || days > maxUserDays {
		return fmt.Errorf("--days is %d; want 1 to %d", days, maxUserDays)
	}
	end := time.Now().Add(time.Duration(days) * day)
	peer := rpc.Peer{Name: o.holder.Name, Role: rpc.RoleUser, Administrator: o.Bool("administrator"), Expires: end.UnixNano()}
	if o.previous != nil && !o.IsSet("administrator") {
		peer.Administrator = o.previous.Administrator
	}
	if o.dir == "" {
		if o.previous == nil || !o.holds(conf.KeysDir.Get(o.site)) {
			return misuse(o.Context, "name the directory that is to be %s's", peer.Name)
		}
		if err := o.write(conf.KeysDir.Get(o.site), rpc.UserHolder, peer); err != nil {
			return err
		}
		_, err := fmt.Fprintf(o.App.Writer, "Your certificate lasts until %s.\n", end.Format(time.DateOnly))
		return err
	}
	dir, err := filepath.Abs(o.dir)
	if err != nil {
		return err
	}
	if err := o.furnish(dir, peer); err != nil {
		return err
	}
	_, err = fmt.Fprintf(o.App.Writer, "The certificate of %s lasts until %s. Give them this directory, and let no one else read its keys:\n\n  export HOWDAH_CONF_DIR=%s\n",
		peer.Name, end.Format(time.DateOnly), shellWord(dir))
	return err
}

// holds reports whether a keys directory has a key of the order's user, from this authority.
func (o order) holds(dir string) bool {
	keys, err := rpc.LoadCredentials(dir, rpc.UserHolder)
	return err == nil && keys.Self().Holder() == o.holder && o.authority.Signed(keys)
}

// furnish makes a user's configuration directory, or renews the key in one.
func (o order) furnish(dir string, peer rpc.Peer) error {
	keys := filepath.Join(dir, conf.KeysDir.Default)
	written := []string{rpc.KeyFile(keys, rpc.UserHolder), filepath.Join(keys, rpc.AuthorityFile)}
	if o.previous == nil || !o.holds(keys) {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return fmt.Errorf("%s is not empty; name a new directory, or renew the key of the user whose it is", dir)
		}
		site := filepath.Join(dir, "mapred-site.xml")
		if err := o.writeSite(site); err != nil {
			return err
		}
		written = append(written, site, keys, dir)
	}
	if err := o.write(keys, rpc.UserHolder, peer); err != nil {
		return err
	}
	return handOver(peer.Name, written)
}

func (o order) writeSite(path string) error {
	values, err := o.site.ForAnotherUser()
	if err != nil {
		return err
	}
	shown := client.ShownSettings(o.site)
	maps.DeleteFunc(values, func(name, _ string) bool { return o.site.Lookup(name) != shown[name] && shown[name] != "" })
	text, err := conf.SiteXML(values)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

// handOver gives files to the account of that name, if this is root and the host has one.
func handOver(name string, paths []string) (err error) {
	if account, unknown := user.Lookup(name); unknown == nil && os.Geteuid() == 0 {
		uid, _ := strconv.Atoi(account.Uid) // which is a number on Unix
		gid, _ := strconv.Atoi(account.Gid)
		for _, path := range paths {
			err = errors.Join(err, os.Lchown(path, uid, gid))
		}
	}
	return err
}
