package jobtracker

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"howdah/conf"
	"howdah/jobtracker/leader"
	"howdah/rpc"
)

// sharingInterval is how often the queues' and the scheduler's files are read.
const sharingInterval = 2 * time.Second

// sharing holds the last sound rules that this JobTracker read.
type sharing struct {
	// dir is the configuration directory, or "" if the rules cannot change.
	dir string

	// mu is held until a Leader has the rules, so that it cannot get older ones later.
	mu    sync.Mutex
	rules conf.Sharing
}

// followSharing keeps the rules up to date with their files, until ctx ends.
func (jt *JobTracker) followSharing(ctx context.Context) {
	for told := ""; rpc.Pause(ctx, sharingInterval) == nil; {
		if err := jt.reloadSharing(); err == nil {
			told = ""
		} else if err.Error() != told {
			told = err.Error()
			jt.log.Error(told)
		}
	}
}

func (jt *JobTracker) reloadSharing() error {
	if jt.sharing.dir == "" {
		return nil
	}
	jt.sharing.mu.Lock()
	defer jt.sharing.mu.Unlock()
	var rules conf.Sharing
	c, err := conf.Load(conf.Sources{Dir: jt.sharing.dir})
	if err == nil {
		rules, err = c.LoadSharing()
	}
	if err != nil {
		return fmt.Errorf("%s keeps the scheduler's old settings: %w", jt.options.Name, err)
	}
	if reflect.DeepEqual(rules, jt.sharing.rules) {
		return nil
	}
	jt.sharing.rules = rules
	jt.policy.Set(rules.Access)
	jt.logSharing()
	if l, _ := jt.office.get(); l != nil {
		l.Share(rules)
	}
	return nil
}

func (jt *JobTracker) logSharing() {
	rules := &jt.sharing.rules
	jt.log.Infof("read the settings of the %s scheduler", rules.Scheduler)
	if len(rules.Idle) > 0 {
		jt.log.Warnf("no effect in howdah: %s", strings.Join(rules.Idle, ", "))
	}
}

//nolint:revive // the Leader comes first, as in the method expressions that bind takes
func (jt *JobTracker) refreshQueues(_ *leader.Leader, _ context.Context, _ rpc.Peer, _ rpc.Empty) (idle []string, err error) {
	err = jt.reloadSharing()
	jt.sharing.mu.Lock()
	defer jt.sharing.mu.Unlock()
	return jt.sharing.rules.Idle, err
}
