package cli

import (
	"fmt"
	"os"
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
	c, err = conf.Load(sources)
	return c, rest, err
}

func addGenericOption(sources *conf.Sources, option, value string) error {
	setting := conf.Setting{Value: value}
	switch option {
	case "-conf":
		sources.Files = append(sources.Files, value)
		return nil
	case "-jt":
		setting.Name = conf.JobTrackerAddresses.Name
	case "-fs":
		setting.Name = conf.DefaultFS.Name
	default:
		var found bool
		if setting.Name, setting.Value, found = strings.Cut(value, "="); !found || setting.Name == "" {
			return fmt.Errorf("-D %s is not of the form KEY=VALUE", value)
		}
		if conf.Unused(setting.Name) {
			fmt.Fprintf(os.Stderr, "howdah: warning: %s has no effect; docs/configuration.md lists the keys that do\n", client.Printable(setting.Name))
		}
	}
	sources.Settings = append(sources.Settings, setting)
	return nil
}
