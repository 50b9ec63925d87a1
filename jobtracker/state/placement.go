package state

import (
	"slices"

	"howdah/rpc"
)

const (
	maxReplicas  = 256 // of one split
	maxPlaceSize = 512 // of a host's name, a rack's name or an address
	pageSize     = MaxEntrySize / 4
)

// A Placement says where a job's splits are stored. It holds each distinct
// location once, as a million splits share a few thousand.
type Placement struct {
	Places []rpc.Location
	// Replicas indexes Places, split after split. Split i's part ends at Ends[i].
	Replicas, Ends []int32
}

// Of returns where a split is stored, as indexes of Places.
func (p *Placement) Of(split int) []int32 {
	switch {
	case split >= len(p.Ends):
		return nil
	case split == 0:
		return p.Replicas[:p.Ends[0]]
	}
	return p.Replicas[p.Ends[split-1]:p.Ends[split]]
}

// A Locality is how far a map runs from its split.
type Locality uint8

// The localities.
const (
	NodeLocal Locality = iota
	RackLocal
	OffSwitch
	Unlocated // the split has no location, so no tracker is far from it
)

// Locality returns how far a split is from a tracker.
func (p *Placement) Locality(split int, tracker rpc.Location) Locality {
	nearest := Unlocated
	for _, i := range p.Of(split) {
		switch place := p.Places[i]; {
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

// clone shares the elements, which never change once they are appended.
func (p *Placement) clone() Placement {
	return Placement{slices.Clip(p.Places), slices.Clip(p.Replicas), slices.Clip(p.Ends)}
}

// Locate says where the splits from First on are stored.
type Locate struct {
	Job    rpc.JobID
	First  int
	Splits [][]rpc.Location
}

func (c *Locate) apply(s *State) error {
	job := s.Jobs[c.Job]
	if job == nil || job.Phase != SettingUp || c.First != len(job.Placement.Ends) || c.First+len(c.Splits) > job.Spec.Maps {
		return ErrStale
	}
	p := &job.Placement
	known := make(map[rpc.Location]int32, len(p.Places))
	for i, place := range p.Places {
		known[place] = int32(i)
	}
	for _, split := range c.Splits {
		for _, place := range split {
			i, ok := known[place]
			if !ok {
				i = int32(len(p.Places))
				known[place] = i
				p.Places = append(p.Places, place)
			}
			p.Replicas = append(p.Replicas, i)
		}
		p.Ends = append(p.Ends, int32(len(p.Replicas)))
	}
	return nil
}

func paginate(id rpc.JobID, splits [][]rpc.Location) ([]*Locate, error) {
	const overhead = 20 // no list or Location takes more to encode, beyond its text
	var pages []*Locate
	first, size := 0, 0
	for i, split := range splits {
		if len(split) > maxReplicas {
			return nil, rpc.Errorf(rpc.Refused, "%v is refused: split %d has more than %d locations", id, i, maxReplicas)
		}
		for _, place := range split {
			if longest(place.Host, place.Rack) > maxPlaceSize {
				return nil, rpc.Errorf(rpc.Refused, "%v is refused: a location of split %d is longer than %d bytes", id, i, maxPlaceSize)
			}
			size += overhead + len(place.Host) + len(place.Rack)
		}
		if size += overhead; size >= pageSize || i == len(splits)-1 {
			pages = append(pages, &Locate{Job: id, First: first, Splits: splits[first : i+1]})
			first, size = i+1, 0
		}
	}
	return pages, nil
}
