package segment

import (
	"math"
	"math/bits"
	"strings"
	"sync/atomic"
	"unsafe"

	"howdah/rpc"
)

// A Merger yields the records of several segments in order. Of equal keys, the
// one from the earlier segment comes first.
//
// It is a tree of losers: a knock-out tournament in which each inner node
// remembers who lost there. When the winner moves on to its next record, only
// the matches on its own path to the root are played again, one per level.
type Merger struct {
	sources []source
	// Node n has children 2n and 2n+1, and source i is leaf len(nodes)+i. Node 0 has the winner.
	nodes   []player
	current *source // the winner's
	// shared is a start that the current keys all have, and that their Heads leave out.
	shared string

	lends       bool
	lastKey     []byte // a copy, while a lent block is overwritten
	scratch     []byte
	read, total atomic.Int64
	err         error

	// loaded is the size of the records in the blocks that were read, and merged the
	// share of that which has been yielded, as the bits of a float64. It is worked
	// out when count, which is of the records, reaches due.
	loaded, count, due int
	merged             atomic.Uint64
}

type source struct {
	reader           *reader
	key, value, rest string
	lent             []byte
}

// A player stands for the current record of a source.
type player struct {
	head   Head
	source uint64
}

// exhausted orders after every key's Head.
var exhausted = Head{math.MaxUint64, math.MaxUint64}

// mostShared bounds the work of keeping Merger.shared up to date.
const mostShared = 256

// openMerger merges segments that are not empty, all at once.
func openMerger(segments []rpc.Segment) (*Merger, error) {
	m := &Merger{nodes: make([]player, max(len(segments), 1))}
	for _, s := range segments {
		r, err := openReader(s)
		if err != nil {
			m.Close()
			return nil, err
		}
		m.sources = append(m.sources, source{reader: r})
		m.total.Add(s.Length)
	}
	if len(segments) > 0 {
		m.nodes[0] = m.playOff(1)
		m.crown()
	}
	return m, nil
}

// playOff plays the first matches below a node, and returns their winner.
func (m *Merger) playOff(node int) player {
	if i := node - len(m.nodes); i >= 0 {
		s := &m.sources[i]
		if !m.loadBlock(s) {
			return player{exhausted, uint64(i)}
		}
		s.key, s.value, s.rest = CutRecord(s.rest)
		return player{HeadOf(s.key), uint64(i)}
	}
	winner, loser := m.playOff(2*node), m.playOff(2*node+1)
	upset := beats(loser, winner)
	if winner.head == loser.head && winner.head.Partial() {
		upset = m.breakTie(loser, winner)
	}
	if upset == 1 {
		winner, loser = loser, winner
	}
	m.nodes[node] = loser
	return winner
}

// beats is 1 if a's record goes before b's, and else 0. Who wins is unpredictable,
// so the answer comes from arithmetic and not from a branch.
func beats(a, b player) uint64 {
	_, borrow := bits.Sub64(a.source, b.source, 0)
	_, borrow = bits.Sub64(a.head.Low, b.head.Low, borrow)
	_, borrow = bits.Sub64(a.head.High, b.head.High, borrow)
	return borrow
}

// breakTie is beats for players whose Heads are equal and Partial.
func (m *Merger) breakTie(a, b player) uint64 {
	if order := strings.Compare(m.sources[a.source].key, m.sources[b.source].key); order != 0 {
		return uint64(order) >> 63
	}
	return beats(a, b)
}

// replay plays the matches of the source that won last, for its next record.
func (m *Merger) replay(winner player) {
	nodes := m.nodes
	for node := (uint64(len(nodes)) + winner.source) / 2; node > 0; node /= 2 {
		rival := &nodes[node]
		high, low := rival.head.High^winner.head.High, rival.head.Low^winner.head.Low
		swap := -beats(*rival, winner)
		if high|low|uint64(byte(winner.head.Low)^PartialMark) == 0 {
			swap = -m.breakTie(*rival, winner)
		}
		high, low, source := high&swap, low&swap, (rival.source^winner.source)&swap
		*rival = player{Head{rival.head.High ^ high, rival.head.Low ^ low}, rival.source ^ source}
		winner = player{Head{winner.head.High ^ high, winner.head.Low ^ low}, winner.source ^ source}
	}
	nodes[0] = winner
}

// crown makes the winner's record the current one, if there is one.
func (m *Merger) crown() {
	if m.current = &m.sources[m.nodes[0].source]; m.nodes[0].head.Low == math.MaxUint64 || m.err != nil {
		m.current = nil
	}
}

// reshare finds what the current keys share with each other and with the last,
// so that long keys with a long prefix are told apart by their Heads too.
func (m *Merger) reshare(last string) {
	m.shared = last[:min(len(last), mostShared)]
	for _, p := range m.nodes {
		if p.head != exhausted {
			m.shared = SharedPrefix(m.shared, m.sources[p.source].key)
		}
	}
	m.shared = strings.Clone(m.shared) // last may be lent
	for i, p := range m.nodes {
		if p.head != exhausted {
			m.nodes[i].head = HeadOf(m.sources[p.source].key[len(m.shared):])
		}
	}
}

func (m *Merger) loadBlock(s *source) bool {
	if m.err == nil {
		before := s.reader.consumed
		if m.lends {
			s.rest, m.err = s.reader.nextBlock(&s.lent, borrow)
		} else {
			s.rest, m.err = s.reader.nextBlock(&m.scratch, func(payload []byte) string { return string(payload) })
		}
		m.read.Add(s.reader.consumed - before)
		m.loaded += len(s.rest)
	}
	return s.rest != ""
}

// Lend spares a copy of each block, and makes keys and values valid only until Advance.
func (m *Merger) Lend() { m.lends = true }

func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Valid reports whether there is a current record. After false, check Err.
func (m *Merger) Valid() bool { return m.current != nil }

// Key returns the current record's key, which may be kept unless it is lent.
func (m *Merger) Key() string { return m.current.key }

// Value returns the current record's value, which may be kept unless it is lent.
func (m *Merger) Value() string { return m.current.value }

// Advance moves on from a Valid record, and reports whether the next is one of
// the same key.
func (m *Merger) Advance() (sameKey bool) {
	if m.count++; m.count >= m.due {
		m.measure()
	}
	s, last, next := m.current, m.nodes[0], exhausted
	key, newBlock := s.key, s.rest == ""
	if newBlock && m.lends {
		m.lastKey = append(m.lastKey[:0], key...)
		key = borrow(m.lastKey)
	}
	if !newBlock || m.loadBlock(s) {
		s.key, s.value, s.rest = CutRecord(s.rest)
		if newBlock && last.head.Partial() || m.shared != "" && !strings.HasPrefix(s.key, m.shared) {
			m.reshare(key)
			last.head = HeadOf(key[len(m.shared):])
		}
		next = HeadOf(s.key[len(m.shared):])
	}
	m.replay(player{next, last.source})
	m.crown()
	head := m.nodes[0].head
	return (head.High^last.head.High)|(head.Low^last.head.Low) == 0 && m.Valid() && (!head.Partial() || m.current.key == key)
}

// Err returns what ended the merge early, if anything did.
func (m *Merger) Err() error { return m.err }

// measure is for a small input, all of which is read before its first record is
// yielded: a slow reducer must not look nearly done.
func (m *Merger) measure() {
	waiting := 0
	for i := range m.sources {
		waiting += len(m.sources[i].rest)
	}
	m.merged.Store(math.Float64bits(1 - float64(waiting)/float64(m.loaded)))
	m.due = m.count + m.count/100
}

// Progress returns the share of the input that has been yielded.
// It may be called from another goroutine.
func (m *Merger) Progress() float64 {
	return math.Float64frombits(m.merged.Load()) * float64(m.read.Load()) / float64(max(m.total.Load(), 1))
}

// Close releases the files.
func (m *Merger) Close() {
	for _, s := range m.sources {
		s.reader.file.Close()
	}
}
