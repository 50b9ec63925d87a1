package rig

import (
	"fmt"
	"os"
	"strings"
)

// Recipe returns the first shell commands under a heading of a page of the docs.
func Recipe(path, heading string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	_, section, _ := strings.Cut(string(page), "# "+heading+"\n")
	_, commands, _ := strings.Cut(section, "```sh\n")
	commands, _, found := strings.Cut(commands, "```")
	if !found {
		return "", fmt.Errorf("%s has no commands under %q", path, heading)
	}
	return commands, nil
}
