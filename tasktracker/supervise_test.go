package tasktracker

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

func TestATaskThatIsAliveButGetsNowhereTimesOutWithItsStacks(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job(`[ -e "$HERE/warm" ] && echo hang >"$ORDERS"; touch "$HERE/warm"`)
	warm := r.begin(job)
	r.await(warm, rpc.AttemptSucceeded)
	job.Limits.Timeout = 2 * time.Second
	hung := r.begin(job)
	r.await(hung, rpc.AttemptFailed, "no progress for 2s", conf.TaskTimeout.Name)
	// This program keeps to its first attempt's logs.
	wantAll(t, r.stderr(warm)+r.stderr(hung), "SIGQUIT", "obeyPlans")
}

func TestALongMergeIsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, a := &process{ctx: t.Context(), job: new(job)}, new(attempt)
		a.ScratchDir = t.TempDir()
		p.current.Store(a)
		go p.watchSpills()
		for _, step := range []struct {
			merged   string
			progress bool
		}{{"some", true}, {"some", false}, {"some more", true}} {
			must(t, os.WriteFile(a.ScratchDir+"/merged", []byte(step.merged), 0o600))
			time.Sleep(spillInterval)
			if synctest.Wait(); a.beaten.Swap(false) != step.progress {
				t.Errorf("%+v: it is judged otherwise", step)
			}
		}
	})
}

func TestAProgramThatNeverAsksForItsTaskTimesOut(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job("")
	job.Job.Files.Builtin, job.Job.Files.Programs = "", map[rpc.Platform]rpc.StagedFile{rpc.OwnPlatform: r.stage("program", "#!/bin/sh\nexec sleep 1000\n")}
	job.Limits.Timeout = time.Second
	r.await(r.begin(job), rpc.AttemptFailed, conf.TaskTimeout.Name)
}

func TestStatusAndCountersAreClipped(t *testing.T) {
	r := newRig(t, 1).start()
	job := r.job(`if [ -e "$HERE/enough" ]; then echo count; else echo "report $HERE/enough"; fi >"$ORDERS"`)
	talker := r.begin(job)
	r.awaitStatus(strings.Repeat("é", rpc.MaxStatusSize/utf8.RuneLen('é')))
	r.stage("enough", "")
	r.await(talker, rpc.AttemptSucceeded)
	counters := r.await(r.begin(job), rpc.AttemptSucceeded).Counters
	if len(counters) != rpc.MaxCounters+1 || len(counters[1].Name) != rpc.MaxCounterNameSize+1 {
		t.Errorf("%d counters, with names of %d bytes", len(counters), len(counters[1].Name))
	}
}

func TestOnlyAStallOfTheWholeTimeoutEndsAnAttempt(t *testing.T) {
	const timeout = time.Second
	for name, test := range map[string]struct {
		work  func(context.Context, *attempt)
		fails bool
		ends  time.Duration
	}{
		"stalled": {work: func(ctx context.Context, _ *attempt) { <-ctx.Done() }, fails: true, ends: timeout + watchInterval},
		"slow": {ends: 9 * timeout, work: func(ctx context.Context, a *attempt) {
			for range 10 {
				_ = rpc.Pause(ctx, timeout*9/10)
				a.beat()
			}
		}},
		"waiting": {ends: time.Minute, work: func(ctx context.Context, a *attempt) {
			a.waiting.Store(true)
			_ = rpc.Pause(ctx, time.Minute)
		}},
		"beyond killing": {work: func(context.Context, *attempt) { time.Sleep(time.Minute) }, fails: true, ends: timeout + watchInterval + gracePeriod},
	} {
		synctest.Test(t, func(t *testing.T) {
			tracker, a := trackerOf(t, new(rpc.Server)), new(attempt)
			a.Limits.Timeout = timeout
			work, abort := context.WithCancelCause(t.Context())
			done, start := make(chan outcome, 1), time.Now()
			go func() {
				if test.work(work, a); work.Err() != nil {
					done <- failure(context.Cause(work))
				} else {
					done <- outcome{}
				}
			}()
			end := tracker.supervise(work, abort, a, done)
			if took := time.Since(start); took != test.ends || strings.Contains(end.Failure, conf.TaskTimeout.Name) != test.fails {
				t.Errorf("%s: after %v, %q", name, took, end.Failure)
			}
			time.Sleep(time.Minute)
		})
	}
}

// slowFiles takes a pause before each byte, and its first reader gets stuck if told to.
type slowFiles struct {
	store.FileSystem
	pause time.Duration
	stuck chan struct{}
}

func (s *slowFiles) Open(path string, _ int64) (io.ReadCloser, error) {
	content, err := os.ReadFile(path)
	pause := s.pause
	select {
	case <-s.stuck:
		pause = time.Hour
	default:
	}
	return io.NopCloser(pausing{iotest.OneByteReader(strings.NewReader(string(content))), pause}), err
}

type pausing struct {
	io.Reader
	pause time.Duration
}

func (p pausing) Read(into []byte) (int, error) {
	time.Sleep(p.pause)
	return p.Reader.Read(into)
}

func TestLocalisingTimesOutOnlyWhenNoBytesMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, dir: t.TempDir(), Tracker: trackerOf(t, new(rpc.Server))}
		files := &slowFiles{pause: 500 * time.Millisecond, stuck: make(chan struct{}, 1)}
		files.stuck <- struct{}{}
		launch := r.job("")
		launch.Limits.Timeout = time.Second
		j := r.jobOf(t.Context(), launch)
		j.source = files
		localise := func() outcome {
			a := &attempt{job: j, Assignment: rpc.Assignment{Launch: launch}}
			a.disk.Store(r.disks.All()[0])
			r.update(a, func(*rpc.AttemptReport) { r.attempts[a.Attempt] = a })
			work, abort := context.WithCancelCause(t.Context())
			done := make(chan outcome)
			go func() { done <- failure(errors.Join(r.prepare(work, a), errors.New("localised"))) }()
			return r.supervise(work, abort, a, done)
		}
		wantAll(t, localise().Failure, `"localising plan"`, conf.TaskTimeout.Name)
		start := time.Now()
		if retry := localise(); retry.Failure != "localised" || time.Since(start) < 10*launch.Limits.Timeout {
			t.Errorf("after %v, the retry: %s", time.Since(start), retry.Failure)
		}
		j.users.Wait()
	})
}
