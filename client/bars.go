package client

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"howdah/rpc"
)

const (
	barWidth = 24
	// paceWindow is how far back a rate looks.
	paceWindow = 20 * time.Second
	// startPatience is how long a job may show no progress before the reason is given.
	startPatience = 5 * time.Second
)

// bars draws one job on a Terminal.
type bars struct {
	panel
	inputBytes    int64
	maps, reduces pace
}

// A pace is a phase's latest progress.
type pace []reading

type reading struct {
	at   time.Time
	done float64
}

// perSecond takes a reading, and returns the share of the phase that a second does.
func (p *pace) perSecond(now time.Time, done float64) float64 {
	if done == 0 { // the wait for a slot is no part of the rate
		*p = nil
	}
	for *p = append(*p, reading{now, done}); now.Sub((*p)[0].at) > paceWindow && len(*p) > 2 && (*p)[1].done < done; {
		*p = (*p)[1:]
	}
	if first := (*p)[0]; done > first.done && now.After(first.at) {
		return (done - first.done) / now.Sub(first.at).Seconds()
	}
	return 0
}

func (b *bars) draw(now time.Time, report rpc.JobReport) []string {
	status := report.Status
	lines := []string{fmt.Sprintf("%s  %.60s", status.ID, Printable(status.Name))}

	speed := b.maps.perSecond(now, status.MapProgress)
	rate := humanize.FtoaWithDigits(speed*float64(status.Maps), 2) + " maps/s"
	if b.inputBytes > 0 {
		rate = humanize.Bytes(uint64(speed*float64(b.inputBytes))) + "/s"
	}
	lines = append(lines, bar("map", status.MapProgress, speed, rate))

	if status.Reduces > 0 {
		if status.MapProgress < 1 { // until then, the maps set the reduces' pace
			b.reduces = nil
		}
		speed := b.reduces.perSecond(now, status.ReduceProgress)
		count := func(name string) int64 { return report.Counters.Get(rpc.FrameworkGroup, name) }
		records := count("Map output records") - count("Combine input records") + count("Combine output records")
		rate := humanize.Comma(int64(speed*float64(records)/(1-rpc.ShuffleShare))) + " records/s"
		if status.ReduceProgress <= rpc.ShuffleShare {
			rate = "shuffling"
		}
		lines = append(lines, bar("reduce", status.ReduceProgress, speed, rate))
	}
	if idle := status.MapProgress == 0 && now.Sub(status.Submitted) > startPatience; status.Waiting != "" && (status.Stuck || idle) {
		lines = append(lines, "  waiting: "+Printable(status.Waiting))
	}
	return lines
}

func bar(phase string, done, speed float64, rate string) string {
	done = min(max(done, 0), 1)
	filled := int(done * barWidth)
	line := fmt.Sprintf("  %-6s [%s%s] %3d%%", phase, strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), int(100*done))
	if speed > 0 && done < 1 {
		const longest = 1000 * time.Hour
		left := time.Duration(min((1-done)/speed+1, longest.Seconds())) * time.Second
		line += fmt.Sprintf("  %s  %s left", rate, left)
	}
	return line
}
