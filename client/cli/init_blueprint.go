package cli

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/rpc"
)

// A blueprint is a cluster that init is about to write.
type blueprint struct {
	jobTrackers, taskTrackers []string // as HOST:PORT
	settings                  []setting
	// These are what the user is told afterwards.
	notice, place string
	nextSteps     []string
}

// A setting is a property of the site file, with a comment.
type setting struct{ name, value, why string }

const siteTemplate = `<?xml version="1.0"?>
<!-- Made by howdah init. Every key is described in docs/configuration.md.
     Daemons read this file when they start; a job's client reads it each time.
     A relative path starts at this directory. -->
<configuration>
%s
</configuration>
`

const propertyTemplate = `
  <!-- %s -->
  <property>
    <name>%s</name>
    <value>%s</value>
  </property>
`

const workersTemplate = `# One TaskTracker a line, as HOST or HOST:PORT. The Nth is tasktracker-N,
# and proves it with the key tasktracker-N.pem.
%s
`

func (b blueprint) site() string {
	addresses := setting{conf.JobTrackerAddresses.Name, strings.Join(b.jobTrackers, ","), "The Nth address is jobtracker-N."}
	var properties strings.Builder
	for _, s := range append([]setting{addresses}, b.settings...) {
		fmt.Fprintf(&properties, propertyTemplate, s.why, s.name, html.EscapeString(s.value))
	}
	return fmt.Sprintf(siteTemplate, &properties)
}

// create fills dir or, if that fails, removes all that it made.
func (b blueprint) create(dir string) (err error) {
	made := missingDirs(dir)
	defer func() {
		if err != nil {
			for _, path := range slices.Backward(made) {
				_ = os.Remove(path) // the first error is the one to report
			}
		}
	}()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range []struct{ name, content string }{
		{"mapred-site.xml", b.site()},
		{"workers", fmt.Sprintf(workersTemplate, strings.Join(b.taskTrackers, "\n"))},
	} {
		// Exclusive, so that of two racing inits one fails and leaves the other be.
		created, err := os.OpenFile(filepath.Join(dir, file.name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		made = append(made, created.Name())
		_, err = created.WriteString(file.content)
		if err := errors.Join(err, created.Sync(), created.Close()); err != nil {
			return err
		}
	}
	c, err := conf.Load(conf.Sources{Dir: dir})
	if err != nil {
		return err
	}
	if err := issueKeys(c); err != nil {
		return errors.Join(err, os.RemoveAll(conf.KeysDir.Get(c)), os.RemoveAll(filepath.Join(dir, conf.HostsDir)))
	}
	// One host's cluster can have other users only if it is root's.
	if os.Geteuid() == 0 || conf.StagingDir.IsSet(c) {
		shareStaging(c)
	}
	return nil
}

// missingDirs lists the directories that making dir would make, outermost first.
func missingDirs(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return append(missingDirs(filepath.Dir(dir)), dir)
}

// issueKeys makes an authority, and credentials for the user and each daemon.
func issueKeys(c *conf.Config) error {
	members, err := configuredMembers(c)
	if err != nil {
		return err
	}
	authority, err := rpc.NewAuthority(conf.KeysDir.Get(c))
	if err != nil {
		return err
	}
	for _, m := range members {
		if err := authority.In(c.KeysDirFor(m.Host())).Issue(m.Name, rpc.Peer{Name: m.Name, Role: m.role}); err != nil {
			return err
		}
	}
	return authority.Issue(rpc.UserHolder, rpc.Peer{Name: conf.UserName(), Role: rpc.RoleUser, Administrator: true})
}
