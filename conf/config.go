// Package conf holds howdah's settings: typed keys that are declared once, and
// the site files and workers file that give them values.
//
// A Config is checked whole when it is made, so reading a key cannot fail.
package conf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// A Config is an immutable set of settings. The zero Config has every default.
type Config struct {
	dir    string
	values map[string]string // by current name, expanded and checked
}

// A Setting gives one key a value, as -D does.
type Setting struct{ Name, Value string }

// Sources says where settings come from. Later ones win.
type Sources struct {
	Dir      string   // holds the site files, each optional; "" for none
	Files    []string // more files in the site format
	Settings []Setting
}

var siteFiles = []string{"core-site.xml", "hdfs-site.xml", "mapred-site.xml"}

// Dir returns the configuration directory that the environment names, or "".
func Dir() string {
	return cmp.Or(os.Getenv("HOWDAH_CONF_DIR"), os.Getenv("HADOOP_CONF_DIR"))
}

// Load reads and checks the settings.
func Load(from Sources) (*Config, error) {
	c := &Config{}
	all := properties{}
	if from.Dir != "" {
		dir, err := filepath.Abs(from.Dir)
		if err != nil {
			return nil, err
		}
		if _, err := os.ReadDir(dir); err != nil {
			return nil, fmt.Errorf("cannot read the configuration directory: %w; correct HOWDAH_CONF_DIR, or make one with `howdah init`", err)
		}
		c.dir = dir
		for _, name := range siteFiles {
			if err := all.readFile(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	for _, path := range from.Files {
		if err := all.readFile(path); err != nil {
			return nil, err
		}
	}
	for _, s := range from.Settings {
		all[currentName(s.Name)] = property{value: s.Value, origin: "the command line"}
	}

	maps.DeleteFunc(all, func(_ string, p property) bool { return p.origin == "" })
	c.values = make(map[string]string, len(all))
	for name, p := range all {
		value, err := all.expand(p.value)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", p.origin, name, err)
		}
		if err := c.set(name, value); err != nil {
			return nil, fmt.Errorf("%s: %w", p.origin, err)
		}
	}
	c.pinOwnRoot()
	return c, nil
}

// FromValues returns the Config that holds values, taken as they are.
func FromValues(values map[string]string) (*Config, error) {
	return new(Config).With(values)
}

// With returns a copy of c in which values replace what c had.
func (c *Config) With(values map[string]string) (*Config, error) {
	changed := &Config{dir: c.dir, values: c.Values()}
	for name, value := range values {
		if err := changed.set(name, value); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func (c *Config) set(name, value string) error {
	if key, ok := registry[name]; ok {
		if err := key.check(value); err != nil {
			return fmt.Errorf("%s is %q: %w", name, value, err)
		}
	}
	c.values[currentName(name)] = value
	return nil
}

// Values returns a copy of every setting that was given a value.
func (c *Config) Values() map[string]string {
	values := make(map[string]string, len(c.values))
	maps.Copy(values, c.values)
	return values
}

// WithPrefix returns the settings whose names start with prefix, by the rest of
// their names. Defaults are not among them.
func (c *Config) WithPrefix(prefix string) map[string]string {
	found := map[string]string{}
	for name, value := range c.values {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

// Lookup returns the text of any setting, declared or not, or "" if it has none.
func (c *Config) Lookup(name string) string {
	if value, ok := c.values[currentName(name)]; ok {
		return value
	}
	return registry[name].Default
}

// Dir returns the absolute path of the configuration directory, or "".
func (c *Config) Dir() string { return c.dir }
