package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"howdah/conf"
	"howdah/rpc"
)

// A row says how a method is tried by those who may not call it. Every method has one.
type row struct {
	rpc.Declaration
	daemon string // that answers it
	// anyUser says why there is no wrong user, if there is none.
	anyUser string
	call    func(context.Context, rpc.Caller) error
}

func at[Request, Reply any](daemon string, method rpc.Method[Request, Reply], request Request) row {
	return row{Declaration: method.Declaration, daemon: daemon, call: func(ctx context.Context, via rpc.Caller) error {
		_, err := method.Call(ctx, via, request)
		return err
	}}
}

func (r row) forAnyUser(why string) row {
	r.anyUser = why
	return r
}

// rows has the requests that would touch the founder's job, or the cluster.
func rows(attempt rpc.AttemptID) []row {
	job, none := attempt.Task.Job, rpc.Empty{}
	spec := rpc.JobSpec{
		ID: job, Queue: "default", Files: rpc.JobFiles{Builtin: "examples", Plan: rpc.StagedFile{Path: "plan"}},
		Rules: [2]rpc.TaskRules{{MaxAttempts: 1}, {MaxAttempts: 1}},
	}
	return []row{
		at(jobTracker, rpc.NewJobID, none).forAnyUser("the id is the caller's own"),
		at(jobTracker, rpc.ListJobs, rpc.JobFilter{}).forAnyUser("others' text is left out"),
		at(jobTracker, rpc.ListQueues, none).forAnyUser("it describes the cluster"),
		at(jobTracker, rpc.GetCluster, none).forAnyUser("it describes the cluster"),
		at(jobTracker, rpc.NewLogin, none).forAnyUser("the login is the caller's own"),
		at(jobTracker, rpc.SubmitJob, spec),
		at(jobTracker, rpc.GetJob, rpc.JobQuery{ID: job}),
		at(jobTracker, rpc.GetJobConf, job),
		at(jobTracker, rpc.ListAttempts, rpc.AttemptQuery{Job: job}),
		at(jobTracker, rpc.GetTaskLog, rpc.LogQuery{Attempt: attempt, Logs: []rpc.LogPosition{{Name: rpc.StderrLog}}}),
		at(jobTracker, rpc.KillJob, job),
		at(jobTracker, rpc.SetPriority, rpc.PriorityChange{Job: job, Priority: rpc.VeryLow}),
		at(jobTracker, rpc.StopAttempt, rpc.AttemptStop{ID: attempt, Fail: true}),
		at(jobTracker, rpc.RefreshQueues, none),
		at(jobTracker, rpc.Revoke, rpc.Revocation{Holder: rpc.Holder{Role: rpc.RoleTaskTracker, Name: taskTracker}, Through: 1}),
		at(jobTracker, rpc.ListRevocations, none),
		at(jobTracker, rpc.AddJobTracker, conf.Daemon{}),
		at(jobTracker, rpc.RemoveJobTracker, jobTracker),
		at(jobTracker, rpc.TransferLeadership, jobTracker),
		at(jobTracker, rpc.DrainTracker, rpc.Drain{Tracker: taskTracker}),
		at(jobTracker, rpc.RefreshNodes, none),
		at(jobTracker, rpc.StartBackup, "backup"),
		at(jobTracker, rpc.ReadBackup, rpc.BackupPage{Backup: "backup", Number: 1}),
		at(jobTracker, rpc.Probe, none),
		at(jobTracker, rpc.Enrol, ""),

		at(jobTracker, rpc.SendHeartbeat, rpc.Heartbeat{Joining: true}),
		at(jobTracker, rpc.GetMapEvents, rpc.MapEventQuery{Job: job}),
		at(jobTracker, rpc.GetRevocations, none),
		at(jobTracker, rpc.RenewCertificate, nil),

		at(taskTracker, rpc.ServeTaskLog, rpc.LogQuery{Attempt: attempt, Logs: []rpc.LogPosition{{Name: rpc.StderrLog}}}),
		at(taskTracker, rpc.CheckTracker, rpc.Trial{}).forAnyUser("it acts as the caller"),
	}
}

// streamRows has the daemon that offers each of rpc.Streams, in their order, and to whom.
var streamRows = []struct {
	daemon string
	role   rpc.Role
}{{jobTracker, rpc.RoleJobTracker}, {taskTracker, rpc.RoleTaskTracker}, {jobTracker, rpc.RoleJobTracker}}

func TestEveryWayInRefusesThoseItIsNotFor(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.startAll()
	job := c.holdJob()
	attempt, err := rpc.ParseAttemptID(strings.Fields(c.howdah("job", "-list-attempt-ids", job.id, "MAP", "running").succeeds())[0])
	must(t, err)
	callers := c.newCallers()

	t.Run("methods", func(t *testing.T) {
		table := map[string]row{}
		for _, r := range rows(attempt) {
			table[r.Name] = r
		}
		for _, method := range rpc.Declarations() {
			switch r, listed := table[method.Name]; {
			case method.Role == rpc.RoleChild:
				callers.wantNoPortToOffer(t, method)
			case !listed:
				t.Errorf("%s has no row", method.Name)
			default:
				callers.wantRefusals(t, r)
			}
		}
	})
	t.Run("streams", func(t *testing.T) {
		if len(rpc.Streams()) != len(streamRows) {
			t.Fatal("a kind of stream has no row")
		}
		for i, stream := range rpc.Streams() {
			r := streamRows[i]
			if err := callers.open(callers.sound[r.role], r.daemon, stream); err != nil {
				t.Errorf("stream %d is not offered to a %s: %v", stream, r.role, err)
			}
			for name, intruder := range callers.intruders(r.role) {
				err := callers.open(intruder, r.daemon, stream)
				if intruder.known && rpc.CodeOf(err) != rpc.Refused || !intruder.known && !isTurnedAway(err) {
					t.Errorf("stream %d, with %s: got %v", stream, name, err)
				}
			}
		}
	})
	t.Run("routes", func(t *testing.T) { callers.wantRoutesGuarded(t, attempt) })
	job.finish()
	wantAll(t, c.read(confDir+"/state/jobtracker-1.audit.log"), "msg=denied action=KillJob", "msg=denied action=Connect", "msg=done action=Revoke")
}

// isTurnedAway allows for a server's hanging up before its TLS alert has been read.
func isTurnedAway(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"tls: ", "reset by peer", "broken pipe"}, func(sign string) bool { return strings.Contains(err.Error(), sign) })
}

func (c callers) wantRefusals(t *testing.T, r row) {
	intruders := c.intruders(r.Role)
	if r.anyUser == "" {
		intruders["the wrong user"] = c.sound[rpc.RoleUser]
	}
	for _, name := range slices.Sorted(maps.Keys(intruders)) {
		client := rpc.NewClient(r.daemon, c.dialer(intruders[name], r.daemon))
		err := r.call(t.Context(), client)
		client.Close()
		if known := intruders[name].known; known && !rpc.IsDenied(err) || !known && !isTurnedAway(err) {
			t.Errorf("%s, with %s: got %v", r.Name, name, err)
		}
	}
}

// wantNoPortToOffer is for the methods of an inherited socket.
func (c callers) wantNoPortToOffer(t *testing.T, method rpc.Declaration) {
	for _, daemon := range []string{jobTracker, taskTracker} {
		client := rpc.NewClient(daemon, c.dialer(c.sound[rpc.RoleAdministrator], daemon))
		_, err := rpc.Method[rpc.Empty, rpc.Empty]{Declaration: method}.Call(t.Context(), client, rpc.Empty{})
		client.Close()
		if err == nil || !strings.Contains(err.Error(), "can't find") {
			t.Errorf("%s at %s: got %v", method.Name, daemon, err)
		}
	}
}
