package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletionOffersWhatMayComeNext(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                   "jar",
		"admin":                              "leader",
		"admin status":                       "--json",
		"init dir":                           "--jobtrackers",
		"job -D a=b":                         "-status",
		"fs":                                 "-getmerge",
		"jar":                                "examples",
		"jar examples":                       "terasort",
		"jar hadoop-streaming.jar -input in": "-mapper",
		"streaming":                          "-reducer",
		"fs -rm -- file":                     "",
		"job -kill":                          "",
	} {
		got := invoke(t, "", append([]string{"completion", "words"}, strings.Fields(typed)...)...)
		words := strings.Fields(got.stdout)
		if got.code != 0 || got.stderr != "" || want == "" && len(words) > 0 || want != "" && !slices.Contains(words, want) {
			t.Errorf("after %q, want %q; got %+v", typed, want, got)
		}
	}
}
