package state

import (
	"fmt"
	"slices"

	"howdah/rpc"
)

const (
	maxReplicas  = 256 // of one split
	maxPlaceSize = 512 // of a host's name, a rack's name or an address
	pageSize     = MaxEntrySize / 2
)

// A Locality is how far a map runs from its split.
type Locality uint8

// The localities.
const (
	NodeLocal Locality = iota
	RackLocal
	OffSwitch
	Unlocated // the split has no location, so no tracker is far from it
)

func (l Locality) String() string {
	return [...]string{"node-local", "rack-local", "off-switch", ""}[l]
}

// Locality returns how far a split is from a tracker.
func (j *Job) Locality(split int, tracker rpc.Location) Locality {
	nearest := Unlocated
	for _, i := range j.Placement.Of(split) {
		switch place := j.Placement.Places[i]; {
		case place.Host != "" && place.Host == tracker.Host:
			return NodeLocal
		case place.Rack != "" && place.Rack == tracker.Rack:
			nearest = RackLocal
		default:
			nearest = min(nearest, OffSwitch)
		}
	}
	return nearest
}

// Locate adds a page to a job's Placement. Its Places come first, then its
// Replicas, and then its Ends, so it is sound after any page.
type Locate struct {
	Job rpc.JobID
	// After counts the elements in the earlier pages.
	After int
	Page  rpc.Placement
}

func (c *Locate) apply(s *State) error {
	job := s.Jobs[c.Job]
	if job == nil || job.Phase != SettingUp || c.After != elements(job.Placement) {
		return ErrStale
	}
	p := &job.Placement
	p.Places = append(p.Places, c.Page.Places...)
	p.Replicas = append(p.Replicas, c.Page.Replicas...)
	p.Ends = append(p.Ends, c.Page.Ends...)
	return nil
}

func elements(p rpc.Placement) int { return len(p.Places) + len(p.Replicas) + len(p.Ends) }

// placementProblem returns "" if there is none.
func placementProblem(p rpc.Placement, maps int) string {
	switch {
	case len(p.Ends) > maps:
		return fmt.Sprintf("it has %d maps and locations for %d", maps, len(p.Ends))
	case slices.ContainsFunc(p.Places, func(place rpc.Location) bool { return longest(place.Host, place.Rack) > maxPlaceSize }):
		return fmt.Sprintf("a location of a split is longer than %d bytes", maxPlaceSize)
	case slices.ContainsFunc(p.Replicas, func(i int32) bool { return !within(int(i), 0, len(p.Places)-1) }):
		return "a split is in a place that it does not list"
	}
	start := 0
	for split, end := range p.Ends {
		if !within(int(end), start, len(p.Replicas)) {
			return fmt.Sprintf("the locations of split %d are out of range", split)
		}
		if int(end)-start > maxReplicas {
			return fmt.Sprintf("split %d has more than %d locations", split, maxReplicas)
		}
		start = int(end)
	}
	return ""
}

func paginate(id rpc.JobID, rest rpc.Placement) (pages []*Locate) {
	const numberSize, placeSize = 4, 20 // no Location takes more to encode, beyond its text
	for after := 0; elements(rest) > 0; {
		places, room := 0, pageSize
		for ; places < len(rest.Places) && room > 0; places++ {
			room -= placeSize + len(rest.Places[places].Host) + len(rest.Places[places].Rack)
		}
		numbers := max(room, 0) / numberSize
		replicas := min(len(rest.Replicas), numbers)
		ends := min(len(rest.Ends), numbers-replicas)

		page := rpc.Placement{Places: rest.Places[:places], Replicas: rest.Replicas[:replicas], Ends: rest.Ends[:ends]}
		rest = rpc.Placement{Places: rest.Places[places:], Replicas: rest.Replicas[replicas:], Ends: rest.Ends[ends:]}
		pages, after = append(pages, &Locate{Job: id, After: after, Page: page}), after+elements(page)
	}
	return pages
}
