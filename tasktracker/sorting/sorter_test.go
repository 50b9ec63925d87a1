package sorting

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"howdah/rpc"
	"howdah/tasktracker/segment"
)

type record struct{ key, value string }

// keyShapes make keys that are hard on a radix sort or on a hash table.
var keyShapes = []func(*rand.Rand) string{
	func(r *rand.Rand) string { return strconv.Itoa(r.IntN(1e6)) },
	func(r *rand.Rand) string { return strconv.Itoa(r.IntN(3)) },
	func(r *rand.Rand) string { return "https://example.com/a/long/path/" + strconv.Itoa(r.IntN(500)) },
	func(r *rand.Rand) string { return strings.Repeat("\x00", r.IntN(40)) },
	func(r *rand.Rand) string {
		return strings.Repeat("path/"[:1+r.IntN(5)], r.IntN(20)) + strconv.Itoa(r.IntN(30))
	},
	func(r *rand.Rand) string { return strings.Repeat("k", maxTableKey-1+r.IntN(3)) },
	func(r *rand.Rand) string {
		key := make([]byte, r.IntN(20))
		for i := range key {
			key[i] = byte(r.Uint32())
		}
		return string(key)
	},
}

// chain is associative but not commutative, so it shows values out of order.
// A number stands for the function x → high·x + low.
func chain(a, b uint64) uint64 {
	high, low := uint32(a>>32)*uint32(b>>32), uint32(b>>32)*uint32(a)+uint32(b)
	return uint64(high)<<32 | uint64(low)
}

type chainCombiner struct {
	result uint64
	number segment.NumberBuffer
}

func (c *chainCombiner) Start(value string) { c.result = segment.DecodeNumber(value) }
func (c *chainCombiner) Add(value string)   { c.result = chain(c.result, segment.DecodeNumber(value)) }
func (c *chainCombiner) Result() string     { return c.number.Encode(c.result) }

func newSorter(t testing.TB, options Options) *Sorter {
	t.Helper()
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Free)
	return s
}

// finish returns the sorter's output, by partition.
func finish(t *testing.T, s *Sorter) [][]record {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	index, _, err := s.Finish(path)
	if err != nil {
		t.Fatal(err)
	}
	partitions := make([][]record, len(index))
	for p, extent := range index {
		err := (&segment.Passes{Width: 2}).Merge([]rpc.Segment{{Path: path, Extent: extent}}, func(m *segment.Merger) error {
			for ; m.Valid(); m.Advance() {
				partitions[p] = append(partitions[p], record{m.Key(), m.Value()})
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return partitions
}

func expected(records []record, options Options) [][]record {
	slices.SortStableFunc(records, func(a, b record) int { return strings.Compare(a.key, b.key) })
	partitions := make([][]record, options.Partitions)
	for _, r := range records {
		p := &partitions[options.Partitioner(r.key)]
		if last := len(*p) - 1; options.Combiner != nil && last >= 0 && (*p)[last].key == r.key {
			(*p)[last].value = new(segment.NumberBuffer).Encode(chain(segment.DecodeNumber((*p)[last].value), segment.DecodeNumber(r.value)))
		} else {
			*p = append(*p, r)
		}
	}
	return partitions
}

func TestOutputIsTheSameUnderEverySetting(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		options := Options{Memory: 8 << (10 + random.IntN(9)), MergeWidth: 2 + random.IntN(8), Partitions: 1 + random.IntN(4)}
		options.Partitioner = ByHash(options.Partitions)
		if seed%3 > 0 {
			options.Combiner = new(chainCombiner)
		}
		if seed%3 > 1 {
			options.CombineNumbers = chain
		}
		s := newSorter(t, options)

		for task := range 2 {
			s.Begin(t.TempDir())
			shapes := []int{random.IntN(len(keyShapes)), random.IntN(len(keyShapes))}
			records := make([]record, random.IntN(2500))
			for i := range records {
				key, value := keyShapes[shapes[i%2]](random), random.Uint64()|1<<32
				records[i] = record{key, new(segment.NumberBuffer).Encode(value)}
				if options.CombineNumbers != nil {
					s.NumberAdder()(key, value)
				} else {
					s.Add(key, records[i].value)
				}
			}
			if !slices.EqualFunc(finish(t, s), expected(records, options), slices.Equal) {
				t.Fatalf("seed %d, task %d: wrong output with key shapes %v and %+v", seed, task, shapes, options)
			}
		}
	}
}

func TestRecordsLargerThanTheBufferKeepTheirPlace(t *testing.T) {
	options := Options{Memory: 4 << 10, MergeWidth: 2, Partitions: 2, Partitioner: ByRange([]string{"b"})}
	s := newSorter(t, options)
	s.Begin(t.TempDir())
	huge := strings.Repeat("x", 1<<20)
	records := []record{{"b", huge}, {"b", "1"}, {"a" + huge, ""}, {"b", "2" + huge}, {"a", "3"}, {"b", "4"}}
	for _, r := range records {
		s.Add(r.key, r.value)
	}
	if !slices.EqualFunc(finish(t, s), expected(records, options), slices.Equal) {
		t.Fatal("wrong output")
	}
}

func TestAFailedSpillIsReported(t *testing.T) {
	s := newSorter(t, Options{Memory: 1 << 10, MergeWidth: 2, Partitions: 1, Partitioner: ByHash(1)})
	s.Begin(filepath.Join(t.TempDir(), "missing"))
	for range 100 {
		s.Add("key", "value")
	}
	if _, _, err := s.Finish(filepath.Join(t.TempDir(), "out")); err == nil || s.Err() == nil {
		t.Fatal("records were lost in silence")
	}
}

func TestPartitioners(t *testing.T) {
	const helloInHadoop = 127791473
	if got := ByHash(1000)("hello"); got != helloInHadoop%1000 {
		t.Errorf("hello goes to %d, unlike in Hadoop", got)
	}
	byRange := ByRange([]string{"b", "b", "d"})
	for key, want := range map[string]int{"": 0, "a": 0, "b": 1, "c": 2, "d": 3, "e": 3} {
		if got := byRange(key); got != want {
			t.Errorf("%q goes to %d, want %d", key, got, want)
		}
	}
}

func TestPartitionersAgreeWithTheirPlainForms(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func() string { return keyShapes[random.IntN(len(keyShapes))](random) }
	var boundaries []string
	for range 40 {
		boundaries = append(boundaries, draw())
		slices.Sort(boundaries)
		byRange := ByRange(boundaries)
		for range 200 {
			key, hash := draw(), int32(1)
			for _, b := range []byte(key) {
				hash = 31*hash + int32(int8(b))
			}
			if got := hashOf(key); got != hash {
				t.Fatalf("%q has the hash %d, want %d", key, got, hash)
			}
			want, found := slices.BinarySearch(boundaries, key)
			if got := byRange(key); found && got != want+1 || !found && got != want {
				t.Fatalf("%q goes to %d among %q", key, got, boundaries)
			}
		}
	}
}

// So many keys make the table spill, grow, and give up looking them up.
func TestNumbersOfManyKeysAreCombinedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, memory := range []int{1 << 20, 32 << 20} {
		options := Options{Memory: memory, MergeWidth: 10, Partitions: 2, Partitioner: ByHash(2), Combiner: new(chainCombiner), CombineNumbers: chain}
		s := newSorter(t, options)
		s.Begin(t.TempDir())
		records := make([]record, trialEntries*5/4)
		for i := range records {
			key, value := strconv.Itoa(i), random.Uint64()|1<<32
			if i%50 == 0 {
				key = keyShapes[random.IntN(3)](random)
			}
			records[i] = record{key, new(segment.NumberBuffer).Encode(value)}
			s.NumberAdder()(key, value)
		}
		if !slices.EqualFunc(finish(t, s), expected(records, options), slices.Equal) {
			t.Errorf("wrong output with %d bytes of memory", memory)
		}
	}
}

func BenchmarkSorter(b *testing.B) {
	for shape, name := range []string{"numbers", "duplicates", "urls"} {
		random := rand.New(rand.NewPCG(1, 1))
		keys := make([]string, 1<<20)
		for i := range keys {
			keys[i] = keyShapes[shape](random)
		}
		b.Run(name, func(b *testing.B) {
			s := newSorter(b, Options{Memory: 256 << 20, MergeWidth: 10, Partitions: 2, Partitioner: ByHash(2)})
			dir := b.TempDir()
			for i := 0; b.Loop(); i++ {
				s.Begin(dir)
				for _, key := range keys {
					s.Add(key, "value")
				}
				if _, _, err := s.Finish(filepath.Join(dir, fmt.Sprint(i))); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(keys)), "ns/record")
		})
	}
}

func TestLongPhasesSayThatTheyAdvance(t *testing.T) {
	var advances int
	s := newSorter(t, Options{Memory: 1 << 20, MergeWidth: 2, Partitions: 1, Partitioner: ByHash(1), Advanced: func() { advances++ }})
	s.Begin(t.TempDir())
	for i := range 4000 {
		s.Add(strconv.Itoa(i), strings.Repeat("v", 1000))
	}
	inSpills := advances
	if finish(t, s); inSpills < 40 || advances-inSpills < 2*40 {
		t.Errorf("%d advances in spills of 4 MB, and %d in merging them twice", inSpills, advances-inSpills)
	}
}
