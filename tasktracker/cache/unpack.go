package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// An archive may unpack to maxGrowth times its size, or to leastAllowance if that
// is more. Each name in it counts as nameSize, so empty files are bounded too.
const (
	maxGrowth      = 100
	leastAllowance = 1 << 30
	nameSize       = 4 << 10
)

var errBomb = fmt.Errorf("it unpacks to more than %d GiB and more than %d times its size; if that is meant, ship it as a plain .tar",
	leastAllowance>>30, maxGrowth)

// An unpacker writes members under root. It keeps links wherever they lead, since
// a virtualenv's lead to the system's Python; root never follows one outside.
type unpacker struct {
	root      *os.Root
	allowance int64
	dirs      map[string]bool // those made so far
}

// unpack makes dir, with the members of an archive in it.
func unpack(ctx context.Context, archive, format, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	u := unpacker{root: root, allowance: max(leastAllowance, maxGrowth*info.Size()), dirs: map[string]bool{".": true}}
	err = readArchive(file, info.Size(), format, func(m member) error {
		if err := u.extract(ctx, m); err != nil {
			return fmt.Errorf("at %.200q: %w", m.name, err)
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("cannot unpack it as a %s archive: %w", format, err)
	}
	return nil
}

func (u *unpacker) extract(ctx context.Context, m member) error {
	name := innerName(m.name)
	if !filepath.IsLocal(name) {
		return errors.New("the name leads outside the archive")
	}
	if m.mode.IsDir() {
		return u.makeDir(name)
	}
	if err := u.makeDir(path.Dir(name)); err != nil {
		return err
	}
	if err := u.spend(max(m.size, nameSize)); err != nil {
		return err
	}
	err := u.create(ctx, name, m)
	if errors.Is(err, fs.ErrExist) { // the later of two members with one name wins
		if err = u.root.Remove(name); err == nil {
			err = u.create(ctx, name, m)
		}
	}
	return err
}

// innerName drops a leading slash, as tar does.
func innerName(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

func (u *unpacker) create(ctx context.Context, name string, m member) error {
	switch {
	case m.mode.Type() == fs.ModeSymlink:
		return u.root.Symlink(m.target, name)
	case !m.mode.IsRegular():
		return errors.New("it is not a file, a directory or a link")
	case m.target != "":
		return u.root.Link(innerName(m.target), name)
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// The tracker owns the file, and the directory above the copy says who may reach it.
	perm := readAndRun
	if m.mode&0o111 == 0 {
		perm &^= 0o111
	}
	if err := fill(ctx, file, m.content, perm); err != nil {
		return err
	}
	// Python's compiled files are good only beside sources of the same date.
	return u.root.Chtimes(name, m.modified, m.modified)
}

func (u *unpacker) makeDir(name string) error {
	if u.dirs[name] {
		return nil
	}
	if len(name) > maxPathSize {
		return errors.New("the name is too long")
	}
	if err := u.makeDir(path.Dir(name)); err != nil {
		return err
	}
	if err := u.spend(nameSize); err != nil {
		return err
	}
	u.dirs[name] = true
	return u.root.MkdirAll(name, 0o700)
}

func (u *unpacker) spend(bytes int64) error {
	if u.allowance -= bytes; u.allowance < 0 {
		return errBomb
	}
	return nil
}
