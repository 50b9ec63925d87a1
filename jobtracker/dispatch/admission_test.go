package dispatch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus/hooks/test"

	"howdah/conf"
	"howdah/jobtracker/state"
	"howdah/rpc"
)

// A pickyCluster has trackers that end each attempt by their next heartbeat.
type pickyCluster struct {
	*Dispatcher
	clock
	t        *testing.T
	trackers []*pickyTracker
	ended    rpc.JobStatus
}

type pickyTracker struct {
	users    rpc.Admission
	declines bool
	beat     rpc.Heartbeat
	launches int
}

func newPickyCluster(t *testing.T, trackers ...*pickyTracker) *pickyCluster {
	log, _ := test.NewNullLogger()
	c := &pickyCluster{t: t, clock: clock{time.Unix(0, 0)}, trackers: trackers}
	c.Dispatcher = New(Options{Sharing: conf.DefaultSharing(), TrackerExpiry: 10 * time.Second, Log: log}, c, state.New())
	c.run(1)
	return c
}

func (c *pickyCluster) Decided(_ state.Command, effects state.Effects) {
	if effects.Retired != nil {
		c.ended = effects.Retired.Status
	}
}

func (c *pickyCluster) submitJob() error {
	rules := rpc.TaskRules{MaxAttempts: 1}
	spec := rpc.JobSpec{
		Maps: 5, Reduces: 2, Output: "/out", Rules: [2]rpc.TaskRules{rules, rules},
		Files: rpc.JobFiles{Builtin: "examples", Plan: rpc.StagedFile{Path: "plan"}},
	}
	spec.ID, _ = c.NewJobID("ada")
	command, pages, err := state.Submission(spec, "ada")
	if err != nil {
		c.t.Fatal(err)
	}
	return c.Submit(command, pages)
}

// run has each tracker beat once a second.
func (c *pickyCluster) run(seconds int) {
	for range seconds {
		c.now = c.now.Add(time.Second)
		c.Tick()
		for i, tracker := range c.trackers {
			beat := &tracker.beat
			beat.Tracker = rpc.TrackerInfo{MapSlots: 1, ReduceSlots: 1, Users: tracker.users}
			beat.Joining = beat.Sequence == 0
			beat.Sequence++
			call, err := c.Heartbeat(fmt.Sprint("tracker-", i), beat, func() {})
			if err != nil {
				c.t.Fatal(err)
			}
			tracker.take(c.Answer(call).Launch)
			c.Finish(call)
		}
	}
}

func (p *pickyTracker) take(launches []rpc.Launch) {
	p.beat.Attempts, p.launches = nil, p.launches+len(launches)
	for _, launch := range launches {
		report := rpc.AttemptReport{ID: launch.Attempt, Slot: launch.Slot, State: rpc.AttemptSucceeded}
		if p.declines {
			report.State, report.Declined, report.Diagnostic = rpc.AttemptKilled, true, "no such account"
		}
		p.beat.Attempts = append(p.beat.Attempts, report)
	}
}

var onlyBob = rpc.Admission{Only: "bob"}

func TestAJobRunsOnlyOnTheTrackersThatTakeIt(t *testing.T) {
	closed, declining := &pickyTracker{users: onlyBob}, &pickyTracker{declines: true}
	c := newPickyCluster(t, closed, declining, &pickyTracker{users: rpc.Admission{Only: "bob,ada"}})
	err := c.submitJob()
	if c.run(30); err != nil || c.ended.State != rpc.JobSucceeded || closed.launches != 0 || declining.launches != 1 {
		t.Errorf("got %v and %+v, after %d and %d launches on the others", err, c.ended, closed.launches, declining.launches)
	}
}

func TestAJobThatNoTrackerTakesIsRefused(t *testing.T) {
	if err := newPickyCluster(t, &pickyTracker{users: onlyBob}).submitJob(); err == nil || !strings.Contains(err.Error(), "only the jobs of bob") {
		t.Errorf("got %v", err)
	}
}

func TestAJobThatEveryTrackerDeclinesFailsAtOnce(t *testing.T) {
	c := newPickyCluster(t, &pickyTracker{users: onlyBob}, &pickyTracker{declines: true}, &pickyTracker{declines: true})
	err := c.submitJob()
	if c.run(3); err != nil || c.ended.State != rpc.JobFailed || !strings.HasSuffix(c.ended.Failure, "no such account") {
		t.Errorf("got %v and %+v", err, c.ended)
	}
}

func TestAJobThatCameBeforeTheTrackersDoesNotWaitForEver(t *testing.T) {
	c := newPickyCluster(t)
	err := c.submitJob()
	c.trackers = []*pickyTracker{{users: onlyBob}}
	if c.run(15); err != nil || c.ended.State != rpc.JobFailed || !strings.Contains(c.ended.Failure, "only the jobs of bob") {
		t.Errorf("got %v and %+v", err, c.ended)
	}
}
