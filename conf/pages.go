package conf

import (
	"net"
	"net/url"
)

// Pages returns the address at which a daemon answers HTTP, with no final slash.
// It is in clear only if it cannot leave the host.
func (d Daemon) Pages() string {
	address := url.URL{Scheme: "https", Host: d.Address}
	if net.ParseIP(d.Host()).IsLoopback() {
		address.Scheme = "http"
	}
	return address.String()
}
