package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"howdah/client"
	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
	accounts "howdah/tasktracker/account"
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
	var owner accounts.Account
	if accounts.CanSwitch() {
		owner, err = accounts.Lookup(o.Context.Context, peer.Name)
	}
	unknown := errors.Is(err, accounts.ErrUnknown)
	if err != nil && !unknown {
		return fmt.Errorf("cannot look up the account %s: %w", peer.Name, err)
	}
	if err := o.furnish(dir, peer, owner); err != nil {
		return err
	}
	if unknown {
		fmt.Fprintf(o.App.ErrWriter, "howdah: warning: this host has no account called %s, so %s is root's; if the name is wrong, run `howdah admin revoke user %[1]s`\n", peer.Name, dir)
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

// furnish makes a user's configuration directory, or renews the key in one. Root
// gives it to the account of that name, if the host has one.
func (o order) furnish(dir string, peer rpc.Peer, owner accounts.Account) (err error) {
	// Where others can plant links, root could be led to overwrite or give away any file.
	if exposed := accounts.CheckGuarded(nearestExisting(filepath.Join(dir, conf.KeysDir.Default))); exposed != nil && !owner.IsOwn() {
		if _, err = o.fill(dir, peer, owner); errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w, and %s cannot write there; name a directory of theirs, or one that only root can change", exposed, peer.Name)
		}
		return err
	}
	written, err := o.fill(dir, peer, accounts.Account{})
	if err != nil {
		return err
	}
	for _, path := range written {
		err = errors.Join(err, owner.Give(path))
	}
	return err
}

func nearestExisting(path string) string {
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	return nearestExisting(filepath.Dir(path))
}

// fill writes with an account's rights. It returns what it made, directories last.
func (o order) fill(dir string, peer rpc.Peer, as accounts.Account) (written []string, err error) {
	keys, site := filepath.Join(dir, conf.KeysDir.Default), filepath.Join(dir, "mapred-site.xml")
	written = []string{rpc.KeyFile(keys, rpc.UserHolder), filepath.Join(keys, rpc.AuthorityFile)}
	settings, err := o.siteForUser()
	if err != nil {
		return nil, err
	}
	err = as.Do(func() error {
		if o.previous != nil && o.holds(keys) {
			return nil
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return fmt.Errorf("%s is not empty; name a new directory, or renew the key of the user whose it is", dir)
		}
		written = append(written, site, keys, dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		return store.WriteFile(store.Local, site, bytes.NewReader(settings))
	})
	if err != nil {
		return nil, err
	}
	o.authority = o.authority.Through(as.Do)
	return written, o.write(keys, rpc.UserHolder, peer)
}

func (o order) siteForUser() ([]byte, error) {
	values, err := o.site.ForAnotherUser()
	if err != nil {
		return nil, err
	}
	shown := client.ShownSettings(o.site)
	maps.DeleteFunc(values, func(name, _ string) bool { return o.site.Lookup(name) != shown[name] && shown[name] != "" })
	return conf.SiteXML(values)
}
