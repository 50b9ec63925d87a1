package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"howdah/conf"
)

// allowRoot lets root, as the cluster's first user, run jobs on it.
func (b *blueprint) allowRoot() {
	b.settings = append(b.settings, setting{conf.RootAllowed.Name, "true", "Root's jobs run as root. Remove this once the cluster has other users."})
	b.notice = fmt.Sprintf("You are root, so your jobs may run as root: mapred-site.xml sets %s to true.\n", conf.RootAllowed.Name)
}

// shareStaging makes a new staging directory in which, as in /tmp, each user can
// keep files of their own. Where it cannot, `admin check` says what is to be done.
func shareStaging(c *conf.Config) {
	if dir, err := resolveStaging(c); err == nil && filepath.IsAbs(dir) && os.Mkdir(dir, 0o700) == nil {
		_ = os.Chmod(dir, fs.ModeSticky|0o777)
	}
}
