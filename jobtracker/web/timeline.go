package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"howdah/rpc"
)

const (
	trackersPerTimeline = 10
	// maxLanes bounds a tracker's lanes of maps, and of reduces. Any more overlap.
	maxLanes = 12
	// barBudget is about how many bars of one colour are drawn. If there are more
	// attempts, short neighbours share one.
	barBudget = 600
	// These are in pixels.
	thickestLane, thinnestLane, trackerHeight = 14, 4, 56
)

// A timeline has a job's attempts over time, all together and by tracker. Its size
// does not depend on the job's.
type timeline struct {
	Length millis `json:"lengthMs"`
	Load   load   `json:"load"`
	Rows   []*row `json:"trackers"`
	Pager  pager  `json:"paging"`
	Ticks  []tick `json:"-"`
	origin time.Time
}

type row struct {
	Tracker  string `json:"name"`
	Bars     []bar  `json:"bars"`
	Height   int    `json:"-"`
	attempts []*rpc.AttemptStatus
	lanes    int
}

// A bar is an attempt, a phase of a reduce, or a run of short attempts.
type bar struct {
	Attempt string `json:"attempt"` // the first
	Count   int    `json:"count"`
	What    string `json:"what"`
	Running bool   `json:"running,omitempty"`
	Lane    int    `json:"lane"`
	Start   millis `json:"startMs"`
	End     millis `json:"endMs"`

	X, Width  share `json:"-"`
	Y, Height int   `json:"-"`
}

func (b bar) Short() string   { return shortID(b.Attempt) }
func (b bar) Elapsed() millis { return b.End - b.Start }

type tick struct {
	At millis
	X  share
}

// A span is a time for which an attempt did one thing.
type span struct {
	what       string
	start, end millis
}

func timelineOf(r request, j job, all []rpc.AttemptStatus) (t timeline, err error) {
	t = timeline{origin: j.Submitted, Length: max(j.Elapsed, 1)}
	rows := map[string]*row{}
	for i := range all {
		a := &all[i]
		if rows[a.Tracker] == nil {
			rows[a.Tracker] = &row{Tracker: a.Tracker}
		}
		rows[a.Tracker].attempts = append(rows[a.Tracker].attempts, a)
		// This server's clock may be behind the leader's.
		t.Length = max(t.Length, between(t.origin, a.Started), between(t.origin, a.Finished))
	}
	t.Load, t.Ticks = t.loadOf(all), ticksOf(t.Length)
	byName := slices.SortedFunc(maps.Values(rows), func(a, b *row) int { return compareNames(a.Tracker, b.Tracker) })
	byName, t.Pager, err = paged(r, byName, trackersPerTimeline)
	t.Rows = append([]*row{}, byName...)
	t.draw()
	return t, err
}

// whole returns an attempt's time, named by what it does or how it went wrong.
func (t *timeline) whole(a *rpc.AttemptStatus) span {
	s := span{a.ID.Task.Kind.String(), between(t.origin, a.Started), t.Length}
	if a.State.Finished() {
		s.end = max(between(t.origin, a.Finished), s.start)
	}
	switch {
	case a.State == rpc.AttemptFailed || a.State == rpc.AttemptKilled:
		s.what = stateOf(a)
	case !a.State.Finished() && a.ID.Task.Kind == rpc.ReduceTask && a.Progress <= rpc.ShuffleShare:
		s.what = "shuffle"
	}
	return s
}

// parts divides a reduce's span into its phases.
func parts(whole span, p *phases) [3]span {
	merge := min(whole.start+p.Shuffle, whole.end)
	reduce := min(merge+p.Merge, whole.end)
	return [...]span{{"shuffle", whole.start, merge}, {"merge", merge, reduce}, {"reduce", reduce, whole.end}}
}

func (t *timeline) draw() {
	counts, lanes, placed := map[string]int{}, 0, make([][]int, len(t.Rows))
	for i, row := range t.Rows {
		placed[i] = t.place(row)
		lanes += row.lanes
		for _, a := range row.attempts {
			counts[t.whole(a).what]++
		}
	}
	grain := t.Length*millis(lanes)/barBudget + 1
	for i, row := range t.Rows {
		type track struct {
			what string
			lane int
		}
		open := map[track]int{} // the bar that may grow
		for n, a := range row.attempts {
			s, lane := t.whole(a), placed[i][n]
			crowded := a.State.Finished() && counts[s.what] > barBudget && s.end-s.start < grain
			last, ok := open[track{s.what, lane}]
			switch {
			case crowded && ok && s.start-row.Bars[last].End < min(grain, t.Length/50+1): // a longer pause is news
				row.Bars[last].End = max(row.Bars[last].End, s.end)
				row.Bars[last].Count++
			case crowded:
				open[track{s.what, lane}] = len(row.Bars)
				row.add(a, lane, s)
			case a.Reduce != nil && a.State == rpc.AttemptSucceeded:
				for _, part := range parts(s, phasesOf(a)) {
					row.add(a, lane, part)
				}
			default:
				row.add(a, lane, s)
			}
		}
		row.measure(t.Length)
	}
}

// place gives each of a row's attempts the lane that has been free for longest, the
// reduces below the rest. It returns them in the attempts' new order.
func (t *timeline) place(r *row) (lanes []int) {
	isReduce := func(a *rpc.AttemptStatus) bool { return a.ID.Task.Kind == rpc.ReduceTask }
	slices.SortFunc(r.attempts, func(a, b *rpc.AttemptStatus) int {
		return cmp.Or(compareFlags(isReduce(a), isReduce(b)), a.Started.Compare(b.Started), a.ID.Compare(b.ID))
	})
	var freeFrom []millis
	first := 0 // of the lanes that this kind may use
	for i, a := range r.attempts {
		if i > 0 && isReduce(a) != isReduce(r.attempts[i-1]) {
			first = len(freeFrom)
		}
		s, lane := t.whole(a), len(freeFrom)
		if own := freeFrom[first:]; len(own) > 0 && (slices.Min(own) <= s.start || len(own) == maxLanes) {
			lane = first + slices.Index(own, slices.Min(own))
		} else {
			freeFrom = append(freeFrom, 0)
		}
		freeFrom[lane], lanes = max(freeFrom[lane], s.end), append(lanes, lane)
	}
	r.lanes = len(freeFrom)
	return lanes
}

func (r *row) add(a *rpc.AttemptStatus, lane int, s span) {
	r.Bars = append(r.Bars, bar{Attempt: a.ID.String(), Count: 1, What: s.what, Running: !a.State.Finished(), Lane: lane, Start: s.start, End: s.end})
}

// measure sets the bars' places, and draws the failures last so that none is hidden.
func (r *row) measure(length millis) {
	const thinnest = 0.002
	pitch := min(max(trackerHeight/r.lanes, thinnestLane), thickestLane)
	r.Height = pitch * r.lanes
	for i := range r.Bars {
		b := &r.Bars[i]
		b.Width, b.Y, b.Height = max(shareOf(b.Elapsed(), length), thinnest), pitch*b.Lane, pitch-1
		b.X = min(shareOf(b.Start, length), 1-b.Width)
	}
	slices.SortStableFunc(r.Bars, func(a, b bar) int { return compareFlags(a.What == "failed", b.What == "failed") })
}

// ticksOf marks round times, up to eight of them.
func ticksOf(length millis) (ticks []tick) {
	const second, minute, hour = 1000, 60_000, 3_600_000
	steps := []millis{
		10, 20, 50, 100, 200, 500, second, 2 * second, 5 * second, 10 * second, 30 * second,
		minute, 2 * minute, 5 * minute, 10 * minute, 30 * minute, hour,
	}
	step := (length/8/hour + 1) * hour
	if i := slices.IndexFunc(steps, func(s millis) bool { return 8*s >= length }); i >= 0 {
		step = steps[i]
	}
	for at := step; at < length-length/30; at += step {
		ticks = append(ticks, tick{at, shareOf(at, length)})
	}
	return ticks
}
