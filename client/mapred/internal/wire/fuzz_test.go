package wire

import (
	"cmp"
	"reflect"
	"strings"
	"testing"
)

func FuzzKeysOrderAsTheirFieldsDo(f *testing.F) {
	type key struct {
		Text   string
		Number int64
		Ratio  float64
		Tail   string
	}
	f.Add("a\x00", int64(-1), 0.5, "a", int64(1<<40), -2.5, "\xff")
	f.Add("", int64(0), 0.0, "", int64(0), 1e-300, "")
	f.Fuzz(func(t *testing.T, text1 string, number1 int64, ratio1 float64, text2 string, number2 int64, ratio2 float64, tail string) {
		checkOrder(t, func(a, b key) int {
			return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Ratio, b.Ratio), cmp.Compare(a.Tail, b.Tail))
		}, key{text1, number1, ratio1, tail}, key{text2, number2, ratio2, ""}, key{text1, number2, ratio1, text2}, key{text1, number1, ratio2, tail})
	})
}

func FuzzValuesComeBackAsTheyWent(f *testing.F) {
	type value struct {
		Words  []string
		Counts map[string]int64
		Maybe  *int64
	}
	f.Add("a b\x00 "+strings.Repeat("x", 200), int64(-1<<63))
	f.Fuzz(func(t *testing.T, text string, number int64) {
		v, want := must(NewValue[value]()), value{strings.Split(text, " "), map[string]int64{text: number}, &number}
		if got, rest := v.Cut(string(v.Append(nil, want)) + text); !reflect.DeepEqual(got, want) || rest != text {
			t.Fatalf("%+v came back as %+v, before %q", want, got, rest)
		}
	})
}
