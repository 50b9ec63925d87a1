package conf

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
)

// ForAnotherUser returns the site files' settings as another user's directory needs
// them. It leaves out the daemons' own, and those that say who this user is. What is
// in ${} stays to be expanded, and relative paths are made to lead where they did.
func (c *Config) ForAnotherUser() (map[string]string, error) {
	all := properties{}
	for _, name := range siteFiles {
		if err := all.readFile(filepath.Join(c.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	personal := []string{KeysDir.Name, HostDir.Name, Keytab.Name, Principal.Name, HDFSUser.Name}
	values := map[string]string{}
	for name, p := range all {
		if p.origin != "" && !ForDaemons(name) && !sheetKeys.MatchString(name) && !IsCredential(name) && !slices.Contains(personal, name) {
			values[name] = p.value
		}
	}
	for _, key := range []PathKey{PathKey(StagingDir), OwnRoot, TopologyScript, TopologyTable} {
		written, set := values[key.Name]
		if !set {
			written = key.Default
		}
		if path := key.Key.Get(c); !set && written != "" || path != "" && !filepath.IsAbs(path) && !remoteURI.MatchString(path) {
			values[key.Name] = filepath.Join(c.dir, written)
		}
	}
	return values, nil
}
