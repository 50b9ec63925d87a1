package conf

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
)

// HostsDir lies in the administrator's directory. It has a directory for each host,
// with the keys that have yet to be sent there.
const HostsDir = "hosts"

// HostDir is set in a cluster of several hosts.
var HostDir = declare(absolutePathOrNone, Declaration{
	Name:    "howdah.host.dir",
	Meaning: "On several hosts, the daemons' configuration directory on each, which `push-conf.sh` fills. If it is empty, they use this one.",
})

// KeysDirFor returns where to put a new key for a daemon on host.
func (c *Config) KeysDirFor(host string) string {
	if HostDir.Get(c) == "" {
		return KeysDir.Get(c)
	}
	return filepath.Join(c.dir, HostsDir, host, "keys")
}

// ParseAddress turns a HOST or a HOST:PORT into the second.
func ParseAddress(text, defaultPort string) (string, error) {
	address := text
	if !strings.Contains(text, ":") {
		address = net.JoinHostPort(text, defaultPort)
	}
	if !isAddress(address) {
		return "", fmt.Errorf("%+q is not a HOST or a HOST:PORT", text)
	}
	return address, nil
}

func absolutePathOrNone(text string) (string, error) {
	if text = strings.TrimSpace(text); text != "" && !filepath.IsAbs(text) {
		return "", errors.New("want an absolute path")
	}
	return text, nil
}
