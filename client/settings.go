package client

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"howdah/conf"
	"howdah/rpc"
)

const redacted, cutMark = "<redacted>", "..."

// secretName matches the keys that Hadoop hides by default, and those that hold a
// task's environment.
var secretName = regexp.MustCompile(`(?i)(secret|password|credential|ssl\.keystore\.pass)$` +
	`|oauth.*(secret|password|token)` +
	`|^fs\.s3.*(secret.?(access)?key|encryption\.(key|algorithm)|session\.(key|token))` +
	`|^fs\.(azure\.account\.key|(azure|adl)\.oauth2|gs\.(encryption|proxy|auth))` +
	`|^stream\.addenvironment$|^(mapred|mapreduce|yarn)\.(.*\.)?env(\.|$)`)

// maxSettingsSize bounds a job's settings, which each of its processes holds.
const maxSettingsSize = 16 << 20

func settingsOf(plan rpc.Plan) (*conf.Config, error) {
	size, largest := 0, ""
	for name, value := range plan.Conf {
		if size += len(name) + len(value); len(value) >= len(plan.Conf[largest]) {
			largest = name
		}
	}
	if size > maxSettingsSize {
		return nil, fmt.Errorf("the job's settings take %d bytes, most of all %.80s, and the limit is %d; ship the data with -files", size, largest, maxSettingsSize)
	}
	return conf.FromValues(plan.Conf)
}

// ShownSettings returns a job's settings as they may be kept and shown: less their secrets.
func ShownSettings(settings *conf.Config) map[string]string {
	values := settings.Values()
	alsoSecret := conf.SensitiveKeys.Get(settings)
	for name := range values {
		if conf.IsCredential(name) || secretName.MatchString(name) || slices.ContainsFunc(alsoSecret, func(r *regexp.Regexp) bool { return r.MatchString(name) }) {
			values[name] = redacted
		}
	}
	cutToFit(values, rpc.MaxConfSize)
	return values
}

// cutToFit keeps the small settings whole, and shares the room that is left
// evenly among the large ones.
func cutToFit(values map[string]string, room int) {
	size := func(name string) int { return len(name) + len(values[name]) }
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(a), size(b)), strings.Compare(a, b))
	})
	for i, name := range names {
		if share := room / (len(names) - i); size(name) > share {
			kept := share - len(name) - len(cutMark)
			if kept < 0 {
				delete(values, name)
				continue
			}
			values[name] = rpc.Truncate(values[name], kept) + cutMark
		}
		room -= size(name)
	}
}
