package state

import (
	"fmt"
	"slices"

	"howdah/conf"
	"howdah/rpc"
)

const (
	// maxUnsubmitted bounds the ids that clients took and abandoned.
	maxUnsubmitted = 10_000
	maxAttempts    = 100
	maxTextSize    = 4096 // of a job's name, or of a staged file's path
	// maxCacheText bounds the names of a job's cached files, all together.
	maxCacheText = MaxEntrySize - rpc.MaxConfSize - rpc.MaxSecretsSize - 16*maxTextSize
)

// NextJobID returns the id to give out next. The stamp, which is the present
// time, is used only if a new series must start.
func (s *State) NextJobID(stamp int64) rpc.JobID {
	if last := s.LastID; last.Number > 0 && last.Number < rpc.MaxJobNumber {
		return rpc.JobID{Stamp: last.Stamp, Number: last.Number + 1}
	}
	return rpc.JobID{Stamp: max(stamp, s.LastID.Stamp+1), Number: 1}
}

// IssueID gives out a job id.
type IssueID struct {
	ID   rpc.JobID
	User string
}

func (c *IssueID) apply(s *State) error {
	if c.ID.Compare(s.LastID) <= 0 {
		return ErrStale
	}
	s.LastID = c.ID
	if s.Unsubmitted = append(s.Unsubmitted, *c); len(s.Unsubmitted) > maxUnsubmitted {
		s.forgetID()
	}
	return nil
}

// forgetID drops the oldest id of whoever holds the most, so that no user can crowd out another's.
func (s *State) forgetID() {
	held, most := map[string]int{}, 0
	for _, issued := range s.Unsubmitted {
		held[issued.User]++
		most = max(most, held[issued.User])
	}
	i := slices.IndexFunc(s.Unsubmitted, func(issued IssueID) bool { return held[issued.User] == most })
	s.Unsubmitted = slices.Delete(s.Unsubmitted, i, i+1)
}

// Awaits reports whether an id was given out and has yet to be submitted, and who took it.
func (s *State) Awaits(id rpc.JobID) (user string, awaited bool) {
	i, awaited := slices.BinarySearchFunc(s.Unsubmitted, id, func(issued IssueID, id rpc.JobID) int { return issued.ID.Compare(id) })
	if !awaited {
		return "", false
	}
	return s.Unsubmitted[i].User, true
}

// appendLatest appends to a list that forgets its oldest elements beyond limit.
func appendLatest[T any](list []T, element T, limit int) []T {
	list = append(list, element)
	return list[max(0, len(list)-limit):]
}

// Submit starts a job. It is stale unless its id is among the Unsubmitted.
type Submit struct {
	Spec rpc.JobSpec // without Locations, which follow in Locate commands
	User string
}

// Submission checks a job and returns the commands that start it. The splits'
// locations follow the Submit in pages, to keep log entries small; they are only
// hints, so a job is sound even if its leader dies before the last is logged.
func Submission(spec rpc.JobSpec, user string) (*Submit, []*Locate, error) {
	if err := checkSpec(spec); err != nil {
		return nil, nil, err
	}
	if problem := placementProblem(spec.Locations, spec.Maps); problem != "" {
		return nil, nil, refusal(spec.ID, problem)
	}
	pages := paginate(spec.ID, spec.Locations)
	spec.Locations = rpc.Placement{}
	return &Submit{Spec: spec, User: user}, pages, nil
}

// CheckOwner refuses a job whose id belongs to another user.
func (c *Submit) CheckOwner(owner string) error {
	if owner == c.User {
		return nil
	}
	return rpc.Deny("%s may not submit %v, an id that another user took", c.User, c.Spec.ID)
}

func (c *Submit) apply(s *State) error {
	if err := checkSpec(c.Spec); err != nil {
		return err
	}
	if _, awaited := s.Awaits(c.Spec.ID); !awaited {
		return ErrStale
	}
	s.Unsubmitted = slices.DeleteFunc(s.Unsubmitted, func(issued IssueID) bool { return issued.ID == c.Spec.ID })
	s.Submissions++
	job := newJob(c, s.Submissions, s.Now)
	s.Jobs[c.Spec.ID] = job
	s.touch(job)
	return nil
}

func checkSpec(spec rpc.JobSpec) error {
	files := spec.Files
	var problem string
	switch {
	case !within(spec.Maps, 0, conf.MaxMaps):
		problem = fmt.Sprintf("it has %d maps; a job has from 0 to %d", spec.Maps, conf.MaxMaps)
	case !within(spec.Reduces, 0, conf.MaxReduces):
		problem = fmt.Sprintf("it has %d reduces; a job has from 0 to %d", spec.Reduces, conf.MaxReduces)
	case !within(spec.Priority, rpc.VeryLow, rpc.VeryHigh):
		problem = fmt.Sprintf("%d is not a priority", spec.Priority)
	case !within(spec.Rules[0].MaxAttempts, 1, maxAttempts) || !within(spec.Rules[1].MaxAttempts, 1, maxAttempts):
		problem = fmt.Sprintf("a task must be allowed from 1 to %d attempts", maxAttempts)
	case !within(spec.Rules[0].MaxFailedPercent, 0, 100) || !within(spec.Rules[1].MaxFailedPercent, 0, 100):
		problem = "the tasks that may fail must be from 0 to 100 percent"
	case !within(spec.SlowStart, 0, 1):
		problem = fmt.Sprintf("its slow start is %g, which is not from 0 to 1", spec.SlowStart)
	case files.Plan.Path == "" || files.Builtin == "" && len(files.Programs) == 0:
		problem = "it lacks a plan or a program"
	case len(files.Cache) > rpc.MaxCachedFiles || cacheText(files.Cache) > maxCacheText:
		problem = fmt.Sprintf("it has more than %d cached files, or over %d bytes of their names; put them in an archive", rpc.MaxCachedFiles, maxCacheText)
	case len(spec.Secrets) > rpc.MaxSecretsSize:
		problem = fmt.Sprintf("its storage settings and credentials are larger than %d bytes", rpc.MaxSecretsSize)
	case confSize(spec.Conf) > rpc.MaxConfSize:
		problem = fmt.Sprintf("its configuration is larger than %d bytes; put the data in a file", rpc.MaxConfSize)
	case longest(spec.Conf[conf.JobViewers.Name], spec.Conf[conf.JobModifiers.Name]) > maxTextSize:
		problem = fmt.Sprintf("one of its ACLs is longer than %d bytes; name a group", maxTextSize)
	case longest(spec.Name, spec.Queue, spec.Output, files.StagingDir, files.Builtin, files.Plan.Path, files.Plan.SHA256) > maxTextSize || programText(files.Programs) > maxProgramText:
		problem = fmt.Sprintf("its name or one of its files' is longer than %d bytes", maxTextSize)
	default:
		return nil
	}
	return refusal(spec.ID, problem)
}

func refusal(id rpc.JobID, problem string) error {
	return rpc.Errorf(rpc.Refused, "%v is refused: %s", id, problem)
}

// maxProgramText is room for the names of a program's builds, for every platform.
const maxProgramText = 8 * maxTextSize

func programText(programs map[rpc.Platform]rpc.StagedFile) (size int) {
	for platform, file := range programs {
		size += len(platform) + len(file.Path) + len(file.SHA256)
	}
	return size
}

func cacheText(files []rpc.CachedFile) (size int) {
	for _, file := range files {
		size += len(file.Path) + len(file.SHA256) + len(file.Link) + len(file.Archive)
	}
	return size
}

func confSize(settings map[string]string) (size int) {
	for name, value := range settings {
		size += len(name) + len(value)
	}
	return size
}

// within is false for NaN.
func within[T ~int | ~int8 | ~float64](value, least, most T) bool {
	return value >= least && value <= most
}

func longest(texts ...string) (size int) {
	for _, text := range texts {
		size = max(size, len(text))
	}
	return size
}
