package sequence

import (
	"bytes"
	"errors"
	"testing"

	"howdah/store/codec"
)

func FuzzAFileIsReadWithinItsLimitOrRefused(f *testing.F) {
	const limit = 1 << 16
	for _, header := range append([]Header{{IntWritable, NullWritable, codec.Gzip, true}}, layouts...) {
		var file bytes.Buffer
		w, err := NewWriter(&file, header)
		if err != nil {
			f.Fatal(err)
		}
		if err := errors.Join(w.Write(String("1"), String("")), w.Write(String("22"), String("")), w.Close()); err != nil {
			f.Fatal(err)
		}
		f.Add(file.Bytes(), uint8(40))
	}
	f.Fuzz(func(t *testing.T, file []byte, size uint8) {
		records, _ := oneFile{content: file}.readInSplits(int(size)+16, limit)
		for _, r := range records {
			if len(r.key)+len(r.value) > 4*limit { // bytes are shown in hexadecimal
				t.Fatalf("a record of %d bytes passed", len(r.key)+len(r.value))
			}
		}
	})
}
