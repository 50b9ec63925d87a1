package jobtracker

import (
	"context"
	"fmt"

	"howdah/conf"
	"howdah/jobtracker/leader"
	"howdah/rpc"
)

// bindOperations binds the methods that change a configured cluster's shape.
func (jt *JobTracker) bindOperations(server *rpc.Server) {
	rpc.Handle(server, rpc.Probe, jt.journal.Probe)
	bind(jt, server, rpc.Enrol, func(_ *leader.Leader, ctx context.Context, from rpc.Peer, address string) (rpc.Enrolment, error) {
		return jt.journal.Enrol(ctx, from, address)
	})
	bind(jt, server, rpc.AddJobTracker, order(jt.journal.Add))
	bind(jt, server, rpc.RemoveJobTracker, order(jt.journal.Remove))
	bind(jt, server, rpc.TransferLeadership, order(jt.journal.Transfer))
	bind(jt, server, rpc.DrainTracker, (*leader.Leader).DrainTracker)
	bind(jt, server, rpc.RefreshNodes, jt.refreshNodes)

	backups := &backups{journal: jt.journal, replica: jt.replica}
	jt.resources = append(jt.resources, backups)
	bind(jt, server, rpc.StartBackup, order(backups.start))
	bind(jt, server, rpc.ReadBackup, func(_ *leader.Leader, _ context.Context, _ rpc.Peer, page rpc.BackupPage) ([]byte, error) {
		return backups.read(page)
	})
}

// order makes a handler of what needs the leadership, but not the Leader.
func order[Request any](obey func(context.Context, Request) error) handler[Request, rpc.Empty] {
	return func(_ *leader.Leader, ctx context.Context, _ rpc.Peer, request Request) (rpc.Empty, error) {
		return rpc.Empty{}, obey(ctx, request)
	}
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) refreshNodes(l *leader.Leader, ctx context.Context, _ rpc.Peer, _ rpc.Empty) (rpc.NodesReport, error) {
	lists, err := jt.readHosts()
	if err != nil {
		return rpc.NodesReport{}, fmt.Errorf("%s keeps the old lists of hosts: %w", jt.options.Name, err)
	}
	return l.ListHosts(ctx, lists)
}

// adoptHosts puts the hosts files into force at a cluster's first start. Later
// leaders keep to the logged lists, as their own files may be stale.
func (jt *JobTracker) adoptHosts(l *leader.Leader) {
	if jt.sharing.dir == "" {
		return
	}
	if lists, err := jt.readHosts(); err != nil {
		jt.log.WithError(err).Warn("cannot read the hosts files")
	} else if !l.AdoptHosts(lists) {
		jt.log.Warn("the hosts files differ from the lists in force; `howdah mradmin -refreshNodes` takes them up")
	}
}

func (jt *JobTracker) readHosts() (conf.HostLists, error) {
	c, err := conf.Load(conf.Sources{Dir: jt.sharing.dir})
	if err != nil {
		return conf.HostLists{}, err
	}
	return c.HostLists()
}
