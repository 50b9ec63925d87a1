package journal

import (
	"context"
	"fmt"

	"github.com/hashicorp/raft"

	"howdah/rpc"
)

// HandOver passes the leadership, if this member has it, to a follower that keeps
// up. That spares the cluster an election timeout.
func (j *Journal) HandOver() error {
	for _, server := range j.group().Servers {
		if j.Leads() && j.stateOf(server) == rpc.Following {
			return j.handTo(server)
		}
	}
	return nil
}

// Transfer passes the leadership to the member of that name. It succeeds only at
// that member, to which the old leader refers the caller.
func (j *Journal) Transfer(ctx context.Context, name string) error {
	if name == j.options.Self.Name {
		return nil
	}
	j.changing.Lock()
	defer j.changing.Unlock()
	server, listed := find(j.group(), name)
	if !listed {
		return fmt.Errorf("%q is not a member; `howdah admin status` lists them", name)
	}
	err := j.allowTime(ctx, func() error {
		if state := j.stateOf(server); state != rpc.Following {
			return fmt.Errorf("%s is %s, and only a follower can take the leadership", name, state)
		}
		return nil
	})
	if err == nil {
		err = j.handTo(server)
	}
	if err != nil {
		return err
	}
	return &rpc.Error{Code: rpc.NotLeader, Message: j.options.Self.Name + " has handed the leadership over", Leader: string(server.Address)}
}

func (j *Journal) handTo(server raft.Server) error {
	ctx, cancel := context.WithTimeout(j.running, 2*j.options.ElectionTimeout)
	defer cancel()
	return j.change(ctx, func() raft.Future { return j.raft.LeadershipTransferToServer(server.ID, server.Address) })
}
