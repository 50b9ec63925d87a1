package rpc

import (
	"fmt"
	"time"
)

// noticePeriod is how long before it an expiry is announced.
const noticePeriod = 30 * day

// TheAuthority stands for the authority where a Holder is wanted.
var TheAuthority = Holder{Role: "authority"}

// ExpiryNotice announces the end of a certificate that does not renew itself, or is
// empty if that is far off.
func ExpiryNotice(holder Holder, end time.Time) string {
	left, verb := time.Until(end), "expires"
	if left > noticePeriod {
		return ""
	} else if left < 0 {
		verb = "expired"
	}
	return fmt.Sprintf("the certificate of the %v %s on %s; an administrator makes another with `howdah admin renew %[1]v`",
		holder, verb, end.UTC().Format("2006-01-02 at 15:04 MST"))
}

// Notices announces the expiries that will soon stop these credentials from working.
func (c *Credentials) Notices() (notices []string) {
	if c.expired() != nil {
		return nil // any call says so
	}
	if notice := ExpiryNotice(TheAuthority, c.authority.NotAfter); notice != "" {
		notices = append(notices, notice)
	}
	if self := c.Self(); self.Role == RoleUser {
		if notice := ExpiryNotice(self.Holder(), time.Unix(0, self.Expires)); notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

// expired explains what a handshake would only call a bad certificate.
func (c *Credentials) expired() error {
	if time.Now().After(c.authority.NotAfter) {
		return Deny("%s", ExpiryNotice(TheAuthority, c.authority.NotAfter))
	}
	if self := c.Self(); self.Role == RoleUser {
		return c.Check(self)
	}
	return nil
}
