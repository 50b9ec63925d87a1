package text_test

import (
	"slices"
	"testing"

	"howdah/rpc"
	"howdah/store"
	"howdah/store/text"
)

func FuzzSplitsTogetherHoldWhatTheWholeFileDoes(f *testing.F) {
	f.Add("\ufeffa\r\nb\rc\n\nd", "\n\n", uint8(2))
	f.Add("<p>a</p>x<p><p>b</p></p><p>", "p><", uint8(3))
	f.Add("aaaabaaa", "aa", uint8(0))
	lines := func(split rpc.Split, options text.Options) (recordReader, error) {
		return text.Open(store.Local, split, options)
	}
	f.Fuzz(func(t *testing.T, content, delimiter string, size uint8) {
		if content == "" || delimiter == "" {
			t.Skip()
		}
		whole := wholeFile(t, content)
		for name, open := range map[string]opener{"lines": lines, "delimited": delimitedBy(delimiter), "tagged": tagged} {
			want, err := readInSplits(open, whole, whole.Length, noLimit)
			if err != nil {
				continue
			}
			if got, err := readInSplits(open, whole, int64(size)+1, noLimit); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: got %q and %v, want %q", name, got, err, want)
			}
		}
	})
}
