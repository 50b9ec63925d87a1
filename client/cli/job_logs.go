package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"howdah/client"
	"howdah/rpc"
)

// A logRequest is what follows -logs.
type logRequest struct {
	job     rpc.JobID
	attempt *rpc.AttemptID // nil for all of the job's
	names   []string
	from    int64
	follow  bool
}

func parseLogRequest(args []string) (r logRequest, err error) {
	r.names = []string{rpc.StderrLog, rpc.StdoutLog, rpc.SystemLog}
	var ids []string
	for ; len(args) > 0; args = args[1:] {
		switch option := strings.Replace(args[0], "--", "-", 1); {
		case !strings.HasPrefix(option, "-"):
			ids = append(ids, args[0])
		case option == "-follow" || option == "-f":
			r.follow = true
		case option == "-log" && len(args) > 1 && slices.Contains(rpc.LogNames[:], args[1]):
			r.names, args = args[1:2], args[1:]
		case option == "-tail" && len(args) > 1:
			size, err := strconv.ParseUint(args[1], 10, 63)
			if err != nil || size == 0 {
				return r, fmt.Errorf("-tail takes a number of bytes, not %q", args[1])
			}
			r.from, args = -int64(size), args[1:]
		default:
			return r, fmt.Errorf("cannot use %q; the options of -logs are -follow, -tail BYTES and -log stdout|stderr|syslog", strings.Join(args, " "))
		}
	}
	return r, r.identify(ids)
}

// identify takes a job, an attempt, or both.
func (r *logRequest) identify(ids []string) (err error) {
	if len(ids) == 0 || len(ids) > 2 {
		return errors.New("usage: howdah job -logs ID [ATTEMPT] [-follow] [-tail BYTES] [-log stdout|stderr|syslog]")
	}
	if last := ids[len(ids)-1]; len(ids) == 2 || strings.HasPrefix(last, "attempt_") {
		id, err := rpc.ParseAttemptID(last)
		if err != nil {
			return err
		}
		if r.job, r.attempt = id.Task.Job, &id; len(ids) == 2 && ids[0] != r.job.String() {
			return fmt.Errorf("%s is not an attempt of %q", id, ids[0])
		}
		return nil
	}
	if r.job, err = rpc.ParseJobID(ids[0]); err == nil && r.follow {
		return fmt.Errorf("-follow needs an attempt; `howdah job -list-attempt-ids %s MAP running` lists some", r.job)
	}
	return err
}

func printLogs(operands []string) (request, error) {
	r, err := parseLogRequest(operands)
	if err != nil {
		return nil, err
	}
	return aboutJob(r.job.String(), func(ctx context.Context, s *session, job rpc.JobID) error {
		all, err := s.attempts(ctx, job)
		if err != nil {
			return err
		}
		attempts := latestStates(all)
		if r.attempt == nil {
			return s.writeJobLogs(ctx, r, attempts)
		}
		i := slices.IndexFunc(attempts, func(a rpc.AttemptStatus) bool { return a.ID == *r.attempt })
		if i < 0 {
			return rpc.Errorf(rpc.Refused, "%s has launched no %s; `howdah job -history all %[1]s` lists its attempts", job, r.attempt)
		}
		page, err := rpc.GetTaskLog.Call(ctx, s, r.query(attempts[i]))
		if err != nil {
			return err
		}
		return s.writeAttemptLogs(ctx, r, attempts[i], page)
	})
}

func (r logRequest) query(attempt rpc.AttemptStatus) rpc.LogQuery {
	query := rpc.LogQuery{Attempt: attempt.ID, Tracker: attempt.Tracker}
	for _, name := range r.names {
		query.Logs = append(query.Logs, rpc.LogPosition{Name: name, Offset: r.from})
	}
	return query
}

// writeJobLogs goes on past a tracker whose logs cannot be had, and asks for them
// no more. It only counts the attempts that have nothing to show and did not fail.
func (s *session) writeJobLogs(ctx context.Context, r logRequest, attempts []rpc.AttemptStatus) error {
	failures, silent := map[string]error{}, map[string]int{}
	for _, attempt := range attempts {
		if failures[attempt.Tracker] != nil {
			continue
		}
		page, err := rpc.GetTaskLog.Call(ctx, s, r.query(attempt))
		if err == nil && page.Empty() && attempt.State == rpc.AttemptSucceeded {
			silent[page.Note]++
		} else if err == nil {
			err = s.writeAttemptLogs(ctx, r, attempt, page)
		}
		if rpc.CodeOf(err) == rpc.Refused {
			failures[attempt.Tracker] = err
		} else if err != nil {
			return err
		}
	}
	for _, note := range slices.Sorted(maps.Keys(silent)) {
		fmt.Fprintf(s.out, "Attempts that succeeded and have nothing to show: %d. %s\n", silent[note], client.Printable(note))
	}
	var err error
	for _, tracker := range slices.Sorted(maps.Keys(failures)) {
		err = errors.Join(err, failures[tracker])
	}
	return err
}

// writeAttemptLogs goes on from the first page: to each log's end as it was then
// or, when following, until the attempt has ended.
func (s *session) writeAttemptLogs(ctx context.Context, r logRequest, attempt rpc.AttemptStatus, page rpc.LogPage) (err error) {
	w := newLogWriter(s, r.attempt != nil && len(r.names) == 1)
	defer w.close()
	w.heading("Attempt: %s on %s, %s", attempt.ID, client.Printable(attempt.Tracker), stateName(attempt.State))
	if page.Note != "" {
		w.remark("%s", client.Printable(page.Note))
	}
	query := r.query(attempt)
	if r.follow {
		return s.followLogs(ctx, w, query, page)
	}
	for i, position := range query.Logs {
		part, size := page.Logs[i], page.Logs[i].Size
		for position = w.write(position, part); position.Offset < size && len(part.Data) > 0; position = w.write(position, part) {
			query.Logs = []rpc.LogPosition{position}
			next, err := rpc.GetTaskLog.Call(ctx, s, query)
			if err != nil {
				return err
			}
			if part = next.Logs[0]; len(part.Data) == 0 {
				return rpc.Errorf(rpc.Refused, "the rest of the %s of %s is out of reach: %s", position.Name, attempt.ID, client.Printable(next.Note))
			}
		}
	}
	return nil
}

func (s *session) followLogs(ctx context.Context, w *logWriter, query rpc.LogQuery, page rpc.LogPage) (err error) {
	query.Park = true
	for told := page.Note; ; {
		if page.Note != told && page.Note != "" {
			w.remark("%s", client.Printable(page.Note))
			told = page.Note
		}
		for i, part := range page.Logs {
			query.Logs[i] = w.write(query.Logs[i], part)
		}
		if err := s.out.Flush(); err != nil || !page.Running && page.Empty() {
			return err
		}
		if page, err = rpc.GetTaskLog.Call(ctx, s, query); err != nil {
			return err
		}
	}
}
