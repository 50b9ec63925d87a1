package codec_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"howdah/store/codec"
)

// fuzzedSize bounds what is read of a file that expands without end.
const fuzzedSize = 1 << 20

func FuzzADamagedFileLeavesItsCodecFitForTheNext(f *testing.F) {
	plain := []byte("one\r\ntwo two two two\nthree")
	all := codec.All()
	var sound [][]byte
	for i, c := range all {
		var file bytes.Buffer
		w, err := c.NewWriter(&file)
		if err == nil {
			_, err = w.Write(plain)
			err = errors.Join(err, w.Close())
		}
		if err != nil {
			f.Fatal(err)
		}
		sound = append(sound, file.Bytes())
		f.Add(uint8(i), file.Bytes())
	}
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		i := int(which) % len(all)
		if r, err := all[i].NewReader(bytes.NewReader(file)); err == nil {
			_, _ = io.CopyN(io.Discard, r, fuzzedSize)
			r.Close()
		}
		checkReads(t, all[i], sound[i], plain)
	})
}

func FuzzBzip2SplitsHoldTheLinesOfTheWholeFile(f *testing.F) {
	f.Add([]byte("one\r"), []byte("\ntwo\nthr"), uint8(7), 0)
	f.Add([]byte("a\n"), []byte("b"), uint8(30), 300)
	f.Fuzz(func(t *testing.T, first, second []byte, size uint8, flip int) {
		file := slices.Concat(compress(t, codec.Bzip2, first), compress(t, codec.Bzip2, second))
		if flip <= 0 {
			checkSplits(t, file, slices.Concat(first, second), int(size)+1)
			return
		}
		file[flip/8%len(file)] ^= 1 << (flip % 8)
		if got, err := readInSplits(file, int(size)+1); err == nil && !slices.Equal(got, linesOf(slices.Concat(first, second))) {
			t.Fatalf("a flipped bit gave %q, and no error", got)
		}
	})
}
