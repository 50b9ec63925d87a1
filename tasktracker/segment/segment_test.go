package segment

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"howdah/rpc"
)

type record struct{ key, value string }

func byKey(a, b record) int { return strings.Compare(a.key, b.key) }

// awkwardKey has few letters, so that keys often share their start, or differ
// only in trailing zeros.
func awkwardKey(random *rand.Rand) string {
	key := []byte(strings.Repeat("\xff", random.IntN(3)*7))
	for range random.IntN(6) {
		key = append(key, "\x00a\xff"[random.IntN(3)])
	}
	return string(key)
}

func writeSegment(t *testing.T, records []record) rpc.Segment {
	t.Helper()
	path := filepath.Join(t.TempDir(), "segment")
	w, err := Create(path, nil, new(Tally))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		w.Add(r.key, r.value)
	}
	extent := w.EndSegment()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return rpc.Segment{Path: path, Extent: extent}
}

func readMerged(t *testing.T, width int, segments ...rpc.Segment) (records []record, err error) {
	t.Helper()
	passes := Passes{Width: width, ScratchDir: t.TempDir(), Tally: new(Tally)}
	err = passes.Merge(segments, func(m *Merger) error {
		if len(m.sources) > width {
			t.Errorf("%d segments are open at a width of %d", len(m.sources), width)
		}
		for m.Valid() {
			r := record{m.Key(), m.Value()}
			records = append(records, r)
			if same := m.Advance(); same != (m.Valid() && m.Key() == r.key) {
				t.Fatalf("Advance from %q said that the key stays: %t", r.key, same)
			}
		}
		return nil
	})
	if left, _ := os.ReadDir(passes.ScratchDir); err == nil && len(left) > 0 {
		t.Errorf("the merge left %v", left)
	}
	return records, err
}

func TestHeadsOrderAsKeysDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a, b := awkwardKey(random), awkwardKey(random)
		x, y := HeadOf(a), HeadOf(b)
		order := cmp.Or(cmp.Compare(x.High, y.High), cmp.Compare(x.Low, y.Low))
		if undecided := order == 0 && x.Partial(); !undecided && order != strings.Compare(a, b) {
			t.Fatalf("%q and %q have heads in the order %d", a, b, order)
		}
		if !x.Partial() && string(x.AppendKey(nil)) != a {
			t.Fatalf("%q came back as %q", a, x.AppendKey(nil))
		}
	}
}

func TestNumbersComeBack(t *testing.T) {
	var b NumberBuffer
	for shift := range 65 {
		n := uint64(math.MaxUint64-0x0102030405060708) >> shift
		if value, key := DecodeNumber(b.Encode(n)), DecodeNumber(b.EncodeKey(n)); value != n || key != n {
			t.Errorf("%#x came back as the value %#x and the key %#x", n, value, key)
		}
	}
}

func TestMergeIsStableAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for count := range 14 {
		var segments []rpc.Segment
		var want []record
		for range count {
			records := make([]record, random.IntN(4)*15)
			for i := range records {
				records[i] = record{awkwardKey(random), strconv.Itoa(len(want)+i) + strings.Repeat("v", random.IntN(3)*4000)}
			}
			slices.SortStableFunc(records, byKey)
			segments, want = append(segments, writeSegment(t, records)), append(want, records...)
		}
		slices.SortStableFunc(want, byKey)
		for _, width := range []int{2, 3, 5, 100} {
			if got, err := readMerged(t, width, segments...); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%d segments at width %d: %d records of %d, error %v", count, width, len(got), len(want), err)
			}
		}
	}
}

func TestMergeTellsKeysApartAsTheirSharedPrefixComesAndGoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var segments []rpc.Segment
	var want []record
	for range 5 {
		records := make([]record, 600)
		for i := range records {
			key := strings.Repeat(strconv.Itoa(random.IntN(3)), random.IntN(4)*100) + awkwardKey(random)
			records[i] = record{key, strconv.Itoa(len(want)+i) + strings.Repeat("v", random.IntN(8000))}
		}
		slices.SortStableFunc(records, byKey)
		segments, want = append(segments, writeSegment(t, records)), append(want, records...)
	}
	slices.SortStableFunc(want, byKey)
	for _, width := range []int{2, 5} {
		if got, err := readMerged(t, width, segments...); err != nil || !slices.Equal(got, want) {
			t.Errorf("at width %d: %d records of %d, error %v", width, len(got), len(want), err)
		}
	}
}

func TestLentMergeStaysInOrderWhenTheSharedPrefixEndsWithABlock(t *testing.T) {
	var segments []rpc.Segment
	var want, got []string
	for _, numbers := range []string{"0000 0001 0002 0010 0100 0101", "0003 0020"} {
		var records []record
		for number := range strings.FieldsSeq(numbers) {
			key := "longer-than-a-head-" + number
			records, want = append(records, record{key, strings.Repeat("v", blockSize/2)}), append(want, key)
		}
		segments = append(segments, writeSegment(t, records))
	}
	slices.Sort(want)
	err := (&Passes{Width: 2}).Merge(segments, func(m *Merger) error {
		for m.Lend(); m.Valid(); m.Advance() {
			got = append(got, strings.Clone(m.Key()))
		}
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, error %v", got, err)
	}
}

func TestDamageIsCaughtBeforeUse(t *testing.T) {
	records := make([]record, 3)
	for i := range records {
		records[i] = record{strconv.Itoa(i), strings.Repeat("v", blockSize)}
	}
	good := writeSegment(t, records)
	original, err := os.ReadFile(good.Path)
	if err != nil {
		t.Fatal(err)
	}
	block := len(original) / len(records)
	damaged := map[string][]byte{
		"cut short":      original[:len(original)-1],
		"empty":          nil,
		"blocks swapped": slices.Concat(original[block:2*block], original[:block], original[2*block:]),
	}
	for i := range 3 * 16 {
		at := i/16*block + i%16
		flipped := slices.Clone(original)
		flipped[at] ^= 0x40
		damaged["flipped byte "+strconv.Itoa(at)] = flipped
	}
	check := func(name string, s rpc.Segment) {
		got, err := readMerged(t, 2, s)
		if _, corrupt := errors.AsType[*CorruptError](err); !corrupt || !slices.Equal(got, records[:len(got)]) {
			t.Errorf("%s: %d records, error %v", name, len(got), err)
		}
	}
	other := good
	other.Checksum++
	check("another segment's checksum", other)
	check("no file", rpc.Segment{Path: good.Path + ".gone", Extent: good.Extent})
	for name, content := range damaged {
		if err := os.WriteFile(good.Path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		check(name, good)
	}
}
