package conf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// UserNameSetting stands for a job's user where a setting's name is wanted.
const UserNameSetting = "user.name"

// NoLimit is a count that is never reached, and Never a time that never comes.
const (
	NoLimit               = math.MaxInt32
	Never   time.Duration = math.MaxInt64
)

// Sharing says how jobs share a cluster. Each scheduler's files come down to this.
type Sharing struct {
	Scheduler string
	// Queues are the names that jobs are submitted under. With none, any will do.
	Queues []Queue
	Access Access

	// PoolSettings are those of a job that name its pool; the first with a value counts.
	// With none, all jobs are in one pool.
	PoolSettings []string
	Pools        map[string]Pool
	OtherPools   Pool
	// UserJobs is how many jobs each user may run at once.
	UserJobs      map[string]int
	OtherUserJobs int
	// FairShareTimeout is how long a pool may have under half of its fair share.
	FairShareTimeout time.Duration

	LocalityWait time.Duration
	// MaxJobsPerUser bounds the jobs that run and those that wait, together.
	MaxJobsPerUser int
	// Idle names what the scheduler's files set that has no effect.
	Idle []string
}

// A Queue is a name that jobs are submitted under.
type Queue struct {
	Name    string
	Stopped bool
}

// A Pool is a group of jobs with one claim on the slots: a queue under the
// Capacity scheduler, a pool under the Fair one.
type Pool struct {
	// Least and Most are for maps and for reduces.
	Least, Most [2]Share
	// Weight is the pool's claim on the slots beyond all pools' Least.
	Weight float64
	// LeastTimeout is how long it may have under its Least.
	LeastTimeout time.Duration
	MaxJobs      int

	// Even shares the pool among its jobs. Otherwise they go in turn.
	Even            bool
	IgnoresPriority bool
	// Users who compete get equal parts of the pool, but at least UserPercent.
	// None gets more than UserFactor times its Least. With 0 there are no such limits.
	UserPercent int
	UserFactor  float64
}

// A Share is a number of slots, plus a percentage of the cluster's.
type Share struct {
	Slots   int
	Percent float64
}

// Of returns the share's slots in a cluster. A percentage is at least one.
func (s Share) Of(slots int) int {
	if s.Percent == 0 {
		return s.Slots
	}
	return s.Slots + max(int(s.Percent*float64(slots)/100), 1)
}

// DefaultSharing is FIFO by priority, with no limit and no queues.
func DefaultSharing() Sharing {
	unlimited := Share{Slots: NoLimit}
	return Sharing{
		Scheduler: FIFOScheduler, OtherUserJobs: NoLimit, FairShareTimeout: Never, MaxJobsPerUser: NoLimit,
		Pools: map[string]Pool{}, UserJobs: map[string]int{},
		OtherPools: Pool{Most: [2]Share{unlimited, unlimited}, Weight: 1, LeastTimeout: Never, MaxJobs: NoLimit},
	}
}

// LoadSharing reads the queues' and the scheduler's files, beside c's site files.
func (c *Config) LoadSharing() (s Sharing, err error) {
	s = DefaultSharing()
	s.Scheduler, s.LocalityWait, s.MaxJobsPerUser = Scheduler.Get(c), LocalityWait.Get(c), MaxJobsPerUser.Get(c)
	queues, err := c.openSheet("mapred-queue-acls.xml", "mapred.queue.")
	if err != nil {
		return s, err
	}
	delete(queues.values, "names")
	for _, name := range QueueNames.Get(c) {
		state := readSheet(queues, oneOf("RUNNING", "STOPPED"), "RUNNING", name+".state")
		s.Queues = append(s.Queues, Queue{Name: name, Stopped: state == "STOPPED"})
	}
	s.Access = c.readAccess(queues)
	if err := queues.close(&s); err != nil {
		return s, err
	}
	switch s.Scheduler {
	case CapacityScheduler:
		err = c.readCapacities(&s)
	case FairScheduler:
		err = c.readAllocations(&s)
	}
	return s, err
}

// sheetKeys are those that LoadSharing reads from sheets, and itself reports as idle.
var sheetKeys = regexp.MustCompile(`^mapred\.(queue|capacity-scheduler)\.`)

// A sheet is the settings under one prefix, in the site files and one more.
type sheet struct {
	prefix string
	values map[string]string
	read   map[string]bool
	err    error
}

func (c *Config) openSheet(file, prefix string) (*sheet, error) {
	s := &sheet{prefix: prefix, values: c.WithPrefix(prefix), read: map[string]bool{}}
	path := filepath.Join(c.dir, file)
	if _, err := os.Stat(path); c.dir == "" || errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	more, err := Load(Sources{Files: []string{path}})
	if err != nil {
		return nil, err
	}
	maps.Copy(s.values, more.WithPrefix(prefix))
	return s, nil
}

// readSheet returns the first of the names that has a value, or else the fallback.
func readSheet[T any](s *sheet, parse func(string) (T, error), fallback T, names ...string) T {
	for _, name := range slices.Backward(names) {
		if text, ok := s.values[name]; ok {
			var err error
			if fallback, err = parse(text); err != nil {
				s.err = cmp.Or(s.err, fmt.Errorf("%s%s is %q: %w", s.prefix, name, text, err))
			}
			s.read[name] = true
		}
	}
	return fallback
}

func (s *sheet) close(sharing *Sharing) error {
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if !s.read[name] {
			sharing.Idle = append(sharing.Idle, s.prefix+name)
		}
	}
	return s.err
}
