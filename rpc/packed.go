package rpc

import "howdah/rpc/pack"

// The fields of what is packed, and not left to gob: heartbeats, their replies,
// and what every attempt costs on the umbilical.
// A field that is missing here does not travel.

type packer interface{ pack(*pack.Coder) }

// asPacker goes by name, since a type that embeds a packer has its method too.
func asPacker(body any) (packer, bool) {
	switch body := body.(type) {
	case *Heartbeat:
		return body, true
	case *HeartbeatReply:
		return body, true
	case *Assignment:
		return body, true
	case *TaskResult:
		return body, true
	case *Empty:
		return body, true
	}
	return nil, false
}

func (*Empty) pack(*pack.Coder) {}

func (h *Heartbeat) pack(c *pack.Coder) {
	h.Tracker.pack(c)
	pack.Int(c, &h.Sequence)
	pack.Bool(c, &h.Joining)
	pack.Bool(c, &h.Leaving)
	pack.Text(c, &h.Unhealthy)
	if c.Reads() {
		h.Attempts = spareReports()
	}
	pack.List(c, &h.Attempts, (*AttemptReport).pack)
	pack.List(c, &h.Jobs, (*JobID).pack)
}

func (t *TrackerInfo) pack(c *pack.Coder) {
	pack.Int(c, &t.Incarnation)
	pack.Text(c, &t.Address)
	pack.Text(c, &t.Location.Host)
	pack.Text(c, &t.Location.Rack)
	pack.Int(c, &t.MapSlots)
	pack.Int(c, &t.ReduceSlots)
	pack.Int(c, &t.MemoryMB)
	pack.Text(c, &t.Users.Only)
	pack.Bool(c, &t.Users.NoRoot)
	pack.Text(c, &t.Platform)
}

func (r *AttemptReport) pack(c *pack.Coder) {
	r.ID.Pack(c)
	pack.Int(c, &r.Slot)
	pack.Int(c, &r.Width)
	pack.Int(c, &r.State)
	pack.Float(c, &r.Progress)
	pack.Text(c, &r.Status)
	pack.List(c, &r.LostOutputs, (*AttemptID).Pack)
	pack.Text(c, &r.Diagnostic)
	pack.Bool(c, &r.Fatal)
	pack.Bool(c, &r.Declined)
	r.Counters.Pack(c)
	pack.Int(c, &r.Digest)
	pack.Bool(c, &r.Wrote)
}

func (r *HeartbeatReply) pack(c *pack.Coder) {
	pack.Int(c, &r.Term)
	pack.Int(c, &r.Crowd)
	pack.Int(c, &r.Rest)
	pack.Int(c, &r.Revocations)
	pack.List(c, &r.JobTrackers, func(address *string, c *pack.Coder) { pack.Text(c, address) })
	pack.Bool(c, &r.Reinitialise)
	pack.List(c, &r.KillJobs, (*JobID).pack)
	pack.List(c, &r.KillAttempts, (*AttemptID).Pack)
	pack.List(c, &r.Launch, (*Launch).pack)
}

func (l *Launch) pack(c *pack.Coder) {
	l.Attempt.Pack(c)
	pack.Int(c, &l.Slot)
	pack.Int(c, &l.Width)
	pack.Int(c, &l.Maps)
	pack.Int(c, &l.Limits.Timeout)
	pack.Int(c, &l.Limits.MemoryMB)
	pack.Optional(c, &l.Job, (*JobBrief).pack)
	pack.Bool(c, &l.Commit)
	pack.Bool(c, &l.LastTry)
	pack.List(c, &l.Winners, (*Winner).pack)
}

func (a *Assignment) pack(c *pack.Coder) {
	a.Launch.pack(c)
	for _, path := range [...]*string{&a.PlanPath, &a.JobDir, &a.ScratchDir, &a.WorkDir, &a.OutputPath, &a.Receipt} {
		pack.Text(c, path)
	}
	pack.Text(c, &a.Storage)
}

func (r *TaskResult) pack(c *pack.Coder) {
	pack.Text(c, &r.Failure)
	pack.Bool(c, &r.Fatal)
	pack.List(c, &r.LostOutputs, (*AttemptID).Pack)
	r.Counters.Pack(c)
	pack.Bool(c, &r.Wrote)
	pack.List(c, &r.Index, (*Extent).pack)
}

func (e *Extent) pack(c *pack.Coder) {
	pack.Int(c, &e.Offset)
	pack.Int(c, &e.Length)
	pack.Int(c, &e.Checksum)
}

func (b *JobBrief) pack(c *pack.Coder) {
	pack.Text(c, &b.User)
	pack.Text(c, &b.Files.StagingDir)
	b.Files.Plan.pack(c)
	pack.Text(c, &b.Files.Builtin)
	pack.Map(c, &b.Files.Programs, (*StagedFile).pack)
	pack.List(c, &b.Files.Cache, (*CachedFile).pack)
	pack.Text(c, &b.Secrets)
}

func (f *StagedFile) pack(c *pack.Coder) {
	pack.Text(c, &f.Path)
	pack.Text(c, &f.SHA256)
}

func (f *CachedFile) pack(c *pack.Coder) {
	f.StagedFile.pack(c)
	pack.Text(c, &f.Link)
	pack.Text(c, &f.Archive)
	pack.Int(c, &f.Visibility)
}

func (w *Winner) pack(c *pack.Coder) {
	pack.Int(c, &w.Kind)
	pack.Int(c, &w.Index)
	pack.Int(c, &w.Try)
}

func (id *JobID) pack(c *pack.Coder) {
	pack.Int(c, &id.Stamp)
	pack.Int(c, &id.Number)
}

// Pack codes the id.
func (id *AttemptID) Pack(c *pack.Coder) {
	id.Task.Job.pack(c)
	pack.Int(c, &id.Task.Kind)
	pack.Int(c, &id.Task.Index)
	pack.Int(c, &id.Try)
}

func (e *Error) pack(c *pack.Coder) {
	pack.Int(c, &e.Code)
	pack.Text(c, &e.Message)
	pack.Text(c, &e.Leader)
	pack.Bool(c, &e.Denied)
}
