package state

import "howdah/rpc"

// Revoke ends certificates.
type Revoke struct{ rpc.Revocation }

func (c *Revoke) apply(s *State) error {
	holder := c.Holder.String()
	if c.Through <= s.Revoked[holder] {
		return ErrStale
	}
	s.Revoked = s.Revoked.With(rpc.Revocations{holder: c.Through})
	s.effects.Revoked = true
	return nil
}
