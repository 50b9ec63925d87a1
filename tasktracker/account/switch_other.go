//go:build !linux

package account

import "errors"

// CanSwitch reports whether this process may act as other accounts.
func CanSwitch() bool { return false }

func (Account) impersonate(func() error) error { return errors.ErrUnsupported }
