package conf

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Key is one setting with values of type T.
type Key[T any] struct {
	Declaration
	parse func(string) (T, error)
}

// A Declaration describes a key to people.
type Declaration struct {
	Name    string
	OldName string // Hadoop 1's name, if it differs
	Default string
	Meaning string
	// ForDaemons marks a key that only a JobTracker or a TaskTracker reads.
	ForDaemons bool
}

// Get returns the key's value in c, or its default.
func (k Key[T]) Get(c *Config) T {
	text, ok := c.values[k.Name]
	if !ok {
		text = k.Default
	}
	value, err := k.parse(text)
	if err != nil {
		panic(fmt.Sprintf("conf: %s=%q got past validation: %v", k.Name, text, err))
	}
	return value
}

// IsSet reports whether c gives the key a value.
func (k Key[T]) IsSet(c *Config) bool {
	_, ok := c.values[k.Name]
	return ok
}

// A PathKey names a local file or directory.
type PathKey struct{ Key[string] }

// Get returns the path. A relative one starts at the configuration directory,
// so that the directory can be moved or copied to another host.
func (k PathKey) Get(c *Config) string {
	path := k.Key.Get(c)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

type declared struct {
	Declaration
	check func(string) error
}

// registry holds each key under its current and its old name.
var registry = map[string]declared{}

func declare[T any](parse func(string) (T, error), d Declaration) Key[T] {
	entry := declared{d, func(text string) error {
		_, err := parse(text)
		return err
	}}
	registry[d.Name] = entry
	if d.OldName != "" {
		registry[d.OldName] = entry
	}
	return Key[T]{d, parse}
}

// Unused reports whether name looks like a setting of Hadoop or howdah, and yet
// has no effect. Any other name is a job's own business.
func Unused(name string) bool {
	_, known := registry[name]
	family, _, _ := strings.Cut(name, ".")
	known = known || sheetKeys.MatchString(name) || isBucketKey(name)
	return !known && slices.Contains([]string{"mapreduce", "mapred", "io", "fs", "yarn", "howdah"}, family)
}

// ForDaemons reports whether name is a key that only daemons read.
func ForDaemons(name string) bool { return registry[name].ForDaemons }

func currentName(name string) string {
	if entry, ok := registry[name]; ok {
		return entry.Name
	}
	return name
}

func verbatim(text string) (string, error) { return text, nil }

func word(text string) (string, error) { return strings.TrimSpace(text), nil }

func onePath(text string) (string, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "file://")
	if text == "" || strings.Contains(text, ",") || strings.Contains(text, "://") {
		return "", errors.New("want one local path")
	}
	return text, nil
}

func boolean(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.TrimSpace(text))
	if err != nil {
		return false, errors.New("want true or false")
	}
	return value, nil
}

func integer(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		value, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || value < least || value > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return value, nil
	}
}

func number(least, most float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if inRange := value >= least && value <= most; err != nil || !inRange {
			return 0, fmt.Errorf("want a number from %g to %g", least, most)
		}
		return value, nil
	}
}

// countOf parses a duration that is written as a count of units.
func countOf(unit time.Duration, least, most int) func(string) (time.Duration, error) {
	parse := integer(least, most)
	return func(text string) (time.Duration, error) {
		count, err := parse(text)
		return time.Duration(count) * unit, err
	}
}

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(choice, strings.TrimSpace(text)) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("want one of %s", strings.Join(choices, ", "))
	}
}

// hostName also admits IP addresses. To ssh, a leading "-" would be an option.
var hostName = regexp.MustCompile(`^[\w:][\w.:%-]*$`)

func isAddress(text string) bool {
	host, port, err := net.SplitHostPort(text)
	if err != nil || !hostName.MatchString(host) {
		return false
	}
	_, err = integer(1, 65535)(port)
	return err == nil
}
