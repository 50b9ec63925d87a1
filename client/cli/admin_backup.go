package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"
	"github.com/urfave/cli/v2"

	"howdah/jobtracker"
	"howdah/rpc"
	"howdah/store"
)

func backupCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "backup", ArgsUsage: "FILE",
		Usage:  "save the running cluster's state and history in a new file",
		Action: asErrand(1, 1, backUp),
	}, {
		Name: "restore", ArgsUsage: "FILE NAME",
		Usage:       "give a backup to a stopped JobTracker that has no state",
		Description: "Run it on that JobTracker's host. The others must have no state either, and are filled from it.",
		Action:      restore,
	}, {
		Name: "recover", ArgsUsage: "NAME",
		Usage: "go on from one stopped JobTracker's state, when most have lost theirs for good",
		Description: "Run it on that JobTracker's host, with any other survivors running, so that their logs can be compared.\n" +
			"Unfinished jobs fail. The other JobTrackers are refilled once their state is moved away.",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "accept-loss", Usage: "give up whatever only the missing JobTrackers had"}},
		Action: recoverQuorum,
	}}
}

func backUp(e errand, paths []string) error {
	path := paths[0]
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup overwrites nothing; name a new file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // it is gone once it has been renamed
	defer draft.Close()
	if err := e.download(draft); err != nil {
		return err
	}
	if err := jobtracker.CheckBackup(draft); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	if err := store.Local.SyncDir(filepath.Dir(path)); err != nil {
		return err
	}
	return e.say("Wrote %s.", path)
}

func (e errand) download(to io.Writer) error {
	page := rpc.BackupPage{Backup: rand.Text()}
	if _, err := rpc.StartBackup.Call(e.Context.Context, e.leader, page.Backup); err != nil {
		return err
	}
	for {
		page.Number++
		content, err := rpc.ReadBackup.Call(e.Context.Context, e.leader, page)
		if err != nil || len(content) == 0 {
			return err
		}
		if _, err := to.Write(content); err != nil {
			return err
		}
	}
}

func restore(cmd *cli.Context) error {
	words, site, err := operandsAndSite(cmd, 2, 2)
	if err != nil {
		return err
	}
	file, err := os.Open(words[0])
	if err != nil {
		return err
	}
	defer file.Close()
	revival, err := jobtracker.Restore(cmd.Context, site, words[1], file, newLogger(cmd.App.ErrWriter, logrus.WarnLevel))
	if err != nil {
		return err
	}
	return reportRevival(cmd.App.Writer, words[1], revival)
}

func recoverQuorum(cmd *cli.Context) error {
	names, site, err := operandsAndSite(cmd, 1, 1)
	if err != nil {
		return err
	}
	revival, err := jobtracker.Recover(cmd.Context, site, names[0], cmd.Bool("accept-loss"), newLogger(cmd.App.ErrWriter, logrus.WarnLevel))
	if err != nil {
		return err
	}
	return reportRevival(cmd.App.Writer, names[0], revival)
}

func reportRevival(w io.Writer, name string, revival jobtracker.Revival) error {
	for _, id := range revival.WrittenOff {
		fmt.Fprintf(w, "%v was unfinished, and is recorded as failed; its output is left as it is.\n", id)
	}
	if revival.Kept != "" {
		fmt.Fprintf(w, "The old state is kept in %s.\n", revival.Kept)
	}
	_, err := fmt.Fprintf(w, "%s has a history of %d jobs. Move away any state that the other JobTrackers have, and start them all.\n", name, revival.Jobs)
	return err
}
