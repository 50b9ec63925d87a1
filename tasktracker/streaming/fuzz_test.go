package streaming

import (
	"slices"
	"strings"
	"testing"
)

func FuzzWordsSurviveBeingQuoted(f *testing.F) {
	f.Add(`sh -c 'a "b" | c'd "open`)
	f.Add("  '' \"\" x\ty")
	f.Fuzz(func(t *testing.T, line string) {
		words := Words(line)
		var quoted []string
		for _, word := range words {
			mark := `'`
			if strings.Contains(word, mark) {
				mark = `"`
			}
			quoted = append(quoted, mark+word+mark)
		}
		if again := Words(strings.Join(quoted, " ")); !slices.Equal(again, words) {
			t.Fatalf("%q became %q", words, again)
		}
	})
}

func FuzzAFieldListSelectsOnlyWhatTheRecordHas(f *testing.F) {
	f.Add("2,0-1,3-", "a b c d")
	f.Add("9999999999,1-0", "a")
	f.Fuzz(func(t *testing.T, spec, record string) {
		list, ok := parseFieldList(spec)
		if !ok {
			return
		}
		fields := strings.Fields(record)
		for field := range strings.FieldsSeq(string(list.appendTo(nil, fields, " "))) {
			if !slices.Contains(fields, field) {
				t.Fatalf("%q took %q from %q", spec, field, record)
			}
		}
	})
}
