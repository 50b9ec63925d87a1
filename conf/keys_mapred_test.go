package conf

import "testing"

func TestRangesAreHadoops(t *testing.T) {
	ranges, err := rangeList("-1, 3,5-6,9-")
	for n, want := range "yynynyynnyy" {
		if err != nil || ranges.Has(n) != (want == 'y') {
			t.Errorf("%v (%v) is wrong about %d", ranges, err, n)
		}
	}
	for _, text := range []string{"all", "3-1", "1-2-3"} {
		if _, err := rangeList(text); err == nil {
			t.Errorf("%q passes", text)
		}
	}
}
