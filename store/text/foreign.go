package text

import (
	"bytes"
	"path"
	"slices"
)

// signatures are the starts of files that would give nonsense if read as lines.
// Each has a byte that text does not.
var signatures = []struct{ magic, format string }{
	{"\xff\xfe", "UTF-16 text"},
	{"\xfe\xff", "UTF-16 text"},
	{"\x1f\x8b\x08", "compressed with gzip"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
	{"\xfd7zXZ\x00", "compressed with xz"},
	{"\x04\x22\x4d\x18", "compressed with lz4"},
	{"\x89LZO\x00", "compressed with LZO"},
	{"PK\x03\x04", "a zip archive"},
	{"PAR1\x15", "a Parquet file"},
	{"SEQ\x06", "a SequenceFile"},
	{"Obj\x01", "an Avro file"},
}

// foreignFormat describes a file that starts with head, or returns "" for text.
func foreignFormat(head []byte) string {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.magic)) {
			return s.format
		}
	}
	return ""
}

// codecSuffixes are the endings by which Hadoop knows a file to be compressed.
var codecSuffixes = []string{".gz", ".bz2", ".deflate", ".snappy", ".lz4", ".zst", ".lzo"}

// IsCompressed reports whether a file's name says that it is compressed.
func IsCompressed(name string) bool { return slices.Contains(codecSuffixes, path.Ext(name)) }
