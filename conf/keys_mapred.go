package conf

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The keys of jobs on the Go API.
var (
	SkipRecords = declare(integer(0, math.MaxInt), Declaration{
		Name: "howdah.map.skip.records", Default: "0",
		Meaning: "How many bad records each map of a Go job may skip: those that cannot be decoded, or at which its function fails. They are saved in `_skipped` in the output.",
	})
	MorePlatforms = declare(platformList, Declaration{
		Name:    "howdah.job.platforms",
		Meaning: "Platforms such as `linux/arm64`, with commas between, that a Go job is built for beside those of the cluster's TaskTrackers. It is for trackers that may join while the job runs.",
	})
	Profile = declare(boolean, Declaration{
		Name: "mapreduce.task.profile", OldName: "mapred.task.profile", Default: "false",
		Meaning: "Whether some tasks take pprof profiles, which the client saves in its working directory. In a streaming job they cover howdah's code, and not the commands.",
	})
	ProfiledMaps = declare(rangeList, Declaration{
		Name: "mapreduce.task.profile.maps", OldName: "mapred.task.profile.maps", Default: "0-2",
		Meaning: "The maps to profile, as in `0-2,7,10-`.",
	})
	ProfiledReduces = declare(rangeList, Declaration{
		Name: "mapreduce.task.profile.reduces", OldName: "mapred.task.profile.reduces", Default: "0-2",
		Meaning: "The reduces to profile.",
	})
)

func isListSeparator(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }

var platformName = regexp.MustCompile(`^(linux|darwin)/(amd64|arm64)$`)

func platformList(text string) ([]string, error) {
	platforms := strings.FieldsFunc(text, isListSeparator)
	for _, platform := range platforms {
		if !platformName.MatchString(platform) {
			return nil, errors.New("want platforms that howdah runs on, such as linux/amd64,linux/arm64")
		}
	}
	return platforms, nil
}

// Ranges is a set of whole numbers.
type Ranges []span

type span struct{ first, last uint64 }

// Has reports whether n is in the set.
func (r Ranges) Has(n int) bool {
	return slices.ContainsFunc(r, func(s span) bool { return s.first <= uint64(n) && uint64(n) <= s.last })
}

func rangeList(text string) (ranges Ranges, _ error) {
	for item := range strings.FieldsFuncSeq(text, isListSeparator) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(cmp.Or(from, "0"), 10, 64)
		last, lastErr := strconv.ParseUint(cmp.Or(to, strconv.Itoa(math.MaxInt)), 10, 64)
		if firstErr != nil || lastErr != nil || first > last {
			return nil, errors.New("want numbers and ranges, such as 0-2,7,10-")
		}
		ranges = append(ranges, span{first, last})
	}
	return ranges, nil
}
