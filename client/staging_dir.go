package client

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"howdah/conf"
	"howdah/store"
)

// makeStagingDir makes a directory of the user's own in the one that all users share.
func (c *Client) makeStagingDir(files store.FileSystem, dir string) error {
	err := files.MkdirAll(c.StagingDir)
	if err == nil {
		err = c.makePrivateDir(files, dir)
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; an administrator must make %s with mode 1777, or change %s", err, c.StagingDir, conf.StagingDir.Name)
	} else if err != nil {
		return fmt.Errorf("%w; see %s", err, conf.StagingDir.Name)
	}
	return nil
}

// makePrivateDir admits nobody but the user and the staging group, since a job's
// settings may hold secrets.
func (c *Client) makePrivateDir(files store.FileSystem, dir string) error {
	err, group := files.Mkdir(dir, 0o700), c.stagingGroup()
	if err != nil || group == "" {
		return err
	}
	if err = files.Chown(dir, "", group); err == nil {
		err = files.Chmod(dir, fs.ModeSetgid|0o770)
	}
	if err != nil {
		_ = files.RemoveDir(dir) // it is empty, and harms nobody
		// Not wrapped, as the way out is not the staging directory's mode.
		return fmt.Errorf("cannot give it to the group %s, which %s names and you must be in: %s", group, conf.StagingGroup.Name, err.Error())
	}
	return nil
}

// writeStaged writes a file in such a directory, whatever the user's umask.
func (c *Client) writeStaged(files store.FileSystem, name string, content io.Reader) error {
	if err := store.WriteFile(files, name, content); err != nil || c.stagingGroup() == "" {
		return err
	}
	return files.Chmod(name, 0o640)
}

// stagingGroup is empty for the embedded cluster, whose tasks are the user's own.
func (c *Client) stagingGroup() string {
	if _, configured := c.Leader.(Account); configured {
		return conf.StagingGroup.Get(c.Site)
	}
	return ""
}
