package segment

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzDamageIsNeverReadAsRecords(f *testing.F) {
	f.Add("a b\x00 "+strings.Repeat("long", 40), uint(0), []byte{})
	f.Add("key value", uint(3), []byte{0x80})
	f.Add("key value", uint(8), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, words string, at uint, damage []byte) {
		var want []record
		for word := range strings.SplitSeq(words, " ") {
			want = append(want, record{word, word[len(word)/2:]})
		}
		slices.SortStableFunc(want, byKey)
		segment := writeSegment(t, want)
		file, err := os.ReadFile(segment.Path)
		if err != nil {
			t.Fatal(err)
		}
		sound := slices.Clone(file)
		copy(file[at%uint(len(file)):], damage)
		if err := os.WriteFile(segment.Path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		var checker Checker
		_, _ = checker.Write(file)
		got, err := readMerged(t, 2, segment)
		_, corrupt := errors.AsType[*CorruptError](err)
		if intact := slices.Equal(file, sound); corrupt == intact || checker.Matches(segment.Extent) != intact || intact && !slices.Equal(got, want) {
			t.Fatalf("intact is %t, and yet got %q and %v", intact, got, err)
		}
	})
}
