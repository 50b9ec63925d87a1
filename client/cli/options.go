package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"howdah/client"
	"howdah/conf"
)

// parseGenericOptions takes Hadoop's generic options from wherever they stand
// before a "--", and loads the configuration that they amend.
func parseGenericOptions(args []string) (c *conf.Config, rest []string, err error) {
	sources := conf.Sources{Dir: conf.Dir()}
	for len(args) > 0 {
		option := args[0]
		args = args[1:]
		if joined, ok := strings.CutPrefix(option, "-D"); ok && joined != "" {
			option, args = "-D", append([]string{joined}, args...)
		}
		switch option {
		case "--":
			rest, args = append(rest, args...), nil
		case "-files", "-archives", "-libjars":
			return nil, nil, fmt.Errorf("howdah does not support %s; embed the files in the job's program, or read them from shared storage", option)
		case "-D", "-conf", "-jt", "-fs":
			if len(args) == 0 {
				return nil, nil, fmt.Errorf("%s needs a value", option)
			}
			if err := addGenericOption(&sources, option, args[0]); err != nil {
				return nil, nil, err
			}
			args = args[1:]
		default:
			rest = append(rest, option)
		}
	}
	if c, err = conf.Load(sources); err != nil {
		return nil, nil, err
	}
	warnOfIdleSettings(c, sources.Settings)
	return c, rest, nil
}

// warnOfIdleSettings leaves a cluster's site files to its daemons' logs.
func warnOfIdleSettings(c *conf.Config, typed []conf.Setting) {
	jobTrackers, err := c.JobTrackers() // an error is reported where they are needed
	var names []string
	if err == nil && len(jobTrackers) == 0 {
		names = slices.Sorted(maps.Keys(c.Values()))
	} else {
		for _, setting := range typed {
			names = append(names, setting.Name)
		}
		warnOf(names, conf.ForDaemons, "on a running cluster", "put it in a site file and restart the daemons")
	}
	warnOf(names, conf.Unused, "in howdah", "docs/configuration.md lists the keys that have one")
}

func warnOf(names []string, idle func(string) bool, where, remedy string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !idle(name) })
	if len(names) > 0 {
		fmt.Fprintf(os.Stderr, "howdah: warning: no effect %s: %s; %s\n", where, client.Printable(strings.Join(names, ", ")), remedy)
	}
}

func addGenericOption(sources *conf.Sources, option, value string) error {
	setting := conf.Setting{Value: value}
	switch option {
	case "-conf":
		sources.Files = append(sources.Files, value)
		return nil
	case "-jt":
		// It also beats a site file's choice of framework.
		sources.Settings = append(sources.Settings, conf.Setting{Name: conf.Framework.Name, Value: conf.Framework.Default})
		setting.Name = conf.JobTrackerAddresses.Name
	case "-fs":
		setting.Name = conf.DefaultFS.Name
	default:
		var found bool
		if setting.Name, setting.Value, found = strings.Cut(value, "="); !found || setting.Name == "" {
			return fmt.Errorf("-D %s is not of the form KEY=VALUE", value)
		}
	}
	sources.Settings = append(sources.Settings, setting)
	return nil
}
