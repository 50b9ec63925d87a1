package keyfield

import (
	"testing"
)

func FuzzAnyOrderKeepsItsKeysWhole(f *testing.F) {
	f.Add("-k2,2nr -k1.2,1.4", ":", "ab\x00c:-1.50e3")
	f.Add("-n -r -k 3", "ab", "1ab2abab")
	f.Add("-k99999999999999999999.7,1.0", "", "é")
	f.Fuzz(func(t *testing.T, options, separator, key string) {
		specs, _, err := Parse(options)
		if err != nil {
			return
		}
		rankOf(t, NewOrder(specs, separator), key)
		Hash(specs, separator)(key)
	})
}
