package examples

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"howdah/client/mapred"
	"howdah/client/mapred/csv"
	"howdah/client/mapred/format"
	"howdah/client/mapred/records"
)

// toppages cuts a web log into sessions, gives each its user's country, and writes
// the pages that were in most sessions, for each day and country.

var (
	sessionGap = mapred.NewParam("toppages.gap", 30*time.Minute)
	pagesKept  = mapred.NewParam("toppages.count", 10)
)

type account struct{ Name, Country string }

// A visitKey brings a user's account to the reducer, and then the hits in order.
type visitKey struct {
	User  string
	IsHit bool
	At    time.Time
}

type pageKey struct{ Day, Country, Page string }

type rankKey struct {
	Day, Country string
	Sessions     int `mapred:"desc"`
	Page         string
}

type topPage struct {
	Day      string `csv:"day"`
	Country  string `csv:"country"`
	Page     string `csv:"page"`
	Sessions int    `csv:"sessions"`
}

type (
	visitTask = mapred.Task[visitKey, string]
	tallyTask = mapred.Task[pageKey, int]
	rankTask  = mapred.Task[rankKey, mapred.None]
)

var (
	sessionPages = &mapred.Output[pageKey]{Format: records.Of[pageKey]()}
	pageTotals   = &mapred.Output[rankKey]{Format: records.Of[rankKey]()}
	topPages     = &mapred.Output[topPage]{Format: csv.Of[topPage](), Folder: func(p topPage) string { return "day=" + p.Day }}
)

var sessionise = mapred.Job[visitKey, string]{
	Name: "toppages-sessions",
	Mappers: []mapred.Mapper[visitKey, string]{
		mapred.MapFunc(csv.Of[account](), func(t *visitTask, a account) error {
			t.Emit(visitKey{User: a.Name}, a.Country)
			return nil
		}),
		mapred.MapFunc(format.Lines, mapHit),
	},
	GroupBy: []string{"User"},
	Reduce:  mapred.ReduceFunc(cutSessions),
	Outputs: []mapred.Destination{sessionPages},
}

// commonLog matches the user, the time and any page in the Common Log Format.
var commonLog = regexp.MustCompile(`^\S+ \S+ (\S+) \[([^]]+)\] "(?:[A-Z]+ ([^ ?"]+))?`)

// mapHit refuses a line of another format, which howdah.map.skip.records can skip and save.
func mapHit(t *visitTask, line string) error {
	hit := commonLog.FindStringSubmatch(line)
	if hit == nil && line != "" {
		return fmt.Errorf("%w: %.40q is not in the Common Log Format", format.ErrBadInput, line)
	} else if hit == nil || hit[1] == "-" || hit[3] == "" {
		t.Count("toppages", "lines with no user or page", 1)
		return nil
	}
	at, err := time.Parse("02/Jan/2006:15:04:05 -0700", hit[2])
	if err != nil {
		return fmt.Errorf("%w: %w", format.ErrBadInput, err)
	}
	t.Emit(visitKey{hit[1], true, at}, hit[3])
	return nil
}

// cutSessions writes each page once for a session, under the day on which that began.
func cutSessions(t *visitTask, _ visitKey, visits *mapred.Values[visitKey, string]) error {
	country, known, seen := "unknown", false, map[string]bool{}
	var day string
	var last time.Time
	for key, text := range visits.Keyed() {
		if !key.IsHit {
			if known && country != text {
				return fmt.Errorf("%w: the user %q is in both %q and %q", format.ErrBadInput, key.User, country, text)
			}
			country, known = text, true
			continue
		}
		if key.At.Sub(last) > sessionGap.Get(t) {
			t.Count("toppages", "sessions", 1)
			day = key.At.Format(time.DateOnly)
			clear(seen)
		}
		if last = key.At; !seen[text] {
			seen[text] = true
			sessionPages.Write(t, pageKey{day, country, text})
		}
	}
	return nil
}

var countPages = mapred.Job[pageKey, int]{
	Name: "toppages-count",
	Mappers: []mapred.Mapper[pageKey, int]{mapred.MapFunc(sessionPages.Format, func(t *tallyTask, page pageKey) error {
		t.Emit(page, 1)
		return nil
	})},
	Combine: mapred.Sum[int],
	Reduce: mapred.ReduceFunc(func(t *tallyTask, key pageKey, counts *mapred.Values[pageKey, int]) error {
		for total := range counts.All() { // the one that Combine made
			pageTotals.Write(t, rankKey{key.Day, key.Country, total, key.Page})
		}
		return nil
	}),
	Outputs: []mapred.Destination{pageTotals},
}

var rankPages = mapred.Job[rankKey, mapred.None]{
	Name: "toppages-rank",
	Mappers: []mapred.Mapper[rankKey, mapred.None]{mapred.MapFunc(pageTotals.Format, func(t *rankTask, total rankKey) error {
		t.Emit(total, mapred.None{})
		return nil
	})},
	GroupBy: []string{"Day", "Country"},
	Reduce: mapred.ReduceFunc(func(t *rankTask, _ rankKey, ranked *mapred.Values[rankKey, mapred.None]) error {
		left := pagesKept.Get(t)
		for key := range ranked.Keyed() {
			if left--; left < 0 {
				break
			}
			topPages.Write(t, topPage{key.Day, key.Country, key.Page, key.Sessions})
		}
		return nil
	}),
	Outputs: []mapred.Destination{topPages},
}

func runTopPages(ctx context.Context, d *mapred.Driver, args []string) error {
	if len(args) < 3 {
		return errUsage
	}
	steps := []string{sessionise.Name, countPages.Name, rankPages.Name}
	users, logs, output := args[0], args[1:len(args)-1], args[len(args)-1]
	return d.Chain(ctx, steps, mapred.Run{Input: mapred.Files(users, strings.Join(logs, ",")), Output: output})
}
