package rpc

import "time"

// NewLogin is answered by any JobTracker, with a way into its own web pages.
var NewLogin = declare[Empty, Login]("NewLogin", RoleUser, Changes, callTimeout)

// LoginLifetime is how long a Login waits to be used.
const LoginLifetime = 5 * time.Minute

// A Login lets one browser in, as the user who asked for it.
type Login struct {
	Link string
	// Fingerprint is the SHA-256 of the certificate that the browser will warn of, if it will.
	Fingerprint string
}

// Protocol is the name by which howdah's own connections set themselves apart from
// HTTPS, in their TLS hello.
const Protocol = "howdah"

// IsRoleHost reports whether a host name is one that daemons' certificates have.
func IsRoleHost(name string) bool {
	return name == RoleJobTracker.serverName() || name == RoleTaskTracker.serverName()
}
