package rpc

import "iter"

// A Plan is all that a job's children need to know. The driver makes it, and it
// is staged as a file; the JobTracker never sees it.
type Plan struct {
	Job     string // the name under which the program defines the job
	Conf    map[string]string
	Splits  []Split
	Reduces int
	// InputBytes is the size of all the splits, if the planner tells it.
	InputBytes int64
	// Boundaries, if there are any, partition by range: reducer i+1 takes the
	// keys from Boundaries[i] on. Otherwise keys are partitioned by hash.
	Boundaries []string

	Output string // a directory, or "" if the job writes nothing
	// Token is random, and names the job's own directory under Output.
	Token string
	// NotesDir, if the client sets it, takes the tasks' profiles and loads.
	NotesDir string
}

// A Split is the input of one map: the lines that start within a range of a file.
type Split struct {
	Path          string
	Start, Length int64
	// Version pins the file as it was when the job was planned.
	Version FileVersion

	// Text is the input itself, if there is no Path.
	Text string

	// Source says which of the job's inputs the file belongs to.
	Source int
	// More are further pieces, of other files, that the same map reads.
	More []Split
	// Stowed holds More, compressed, while a plan travels: a map unpacks only its own.
	Stowed []byte
	// Number is the index that one of More would have as a map of its own, if that is kept.
	Number int
	// Locations are the machines that hold most of it. The staged plan has none.
	Locations []Location
}

// Pieces yields the split's own range and then More, none with any More itself.
// It does not see what is Stowed.
func (s Split) Pieces() iter.Seq[Split] {
	return func(yield func(Split) bool) {
		own := s
		own.More = nil
		for i, more := 0, yield(own); more && i < len(s.More); i++ {
			more = yield(s.More[i])
		}
	}
}

// Size is the length of all the pieces.
func (s Split) Size() (size int64) {
	for piece := range s.Pieces() {
		size += piece.Length
	}
	return size
}

// A FileVersion tells a file from a later one of the same name.
type FileVersion struct {
	Size     int64
	Modified int64  // in Unix nanoseconds
	ETag     string // where the file system has one
}
