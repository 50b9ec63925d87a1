package account

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CheckGuarded fails if an account other than root could put something else in the
// place of dir, which is absolute, or of its entries, and so steer what root does there.
func CheckGuarded(dir string) error {
	if _, err := os.Stat(dir); err != nil { // which finds a loop of links
		return err
	}
	return checkGuarded(filepath.Clean(dir), false)
}

// checkGuarded lets others add entries to a sticky directory that is only passed through.
func checkGuarded(path string, passed bool) error {
	parent := filepath.Dir(path)
	if parent != path {
		if err := checkGuarded(parent, true); err != nil {
			return err
		}
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	shared := info.IsDir() && (info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && stat.Gid != 0)
	if stat.Uid != 0 || shared && (!passed || info.Mode()&fs.ModeSticky == 0) {
		return fmt.Errorf("an account other than root can change %s", path)
	}
	if info.Mode().Type() != fs.ModeSymlink {
		return nil
	}
	target, err := os.Readlink(path)
	if err == nil && !filepath.IsAbs(target) {
		parent, err = filepath.EvalSymlinks(parent)
		target = filepath.Join(parent, target)
	}
	if err != nil {
		return err
	}
	return checkGuarded(filepath.Clean(target), passed)
}
