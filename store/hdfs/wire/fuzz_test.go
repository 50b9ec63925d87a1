package wire

import (
	"bufio"
	"bytes"
	"reflect"
	"testing"
)

func checkRoundTrip[M any](t *testing.T, encoded []byte) {
	t.Helper()
	var first, second M
	_, _ = Cut(encoded, new(M))
	_ = Read(bufio.NewReader(bytes.NewReader(encoded)), new(M))
	if Unmarshal(encoded, &first) != nil {
		return
	}
	if err := Unmarshal(Marshal(first), &second); err != nil || !bytes.Equal(Marshal(first), Marshal(second)) {
		t.Fatalf("a %v changed from %+v to %+v: %v", reflect.TypeFor[M](), first, second, err)
	}
}

func FuzzAMessageThatIsReadCanBeSentOn(f *testing.F) {
	f.Add(Marshal(filled))
	f.Add(Append(nil, filled))
	f.Add(Marshal(LocatedBlock{}))
	f.Add(Marshal(FileStatus{}))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		checkRoundTrip[sample](t, encoded)
		checkRoundTrip[LocatedBlock](t, encoded)
		checkRoundTrip[FileStatus](t, encoded)
	})
}
