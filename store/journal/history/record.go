package history

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/hashicorp/go-msgpack/v2/codec"

	"howdah/rpc"
	"howdah/store/journal/boltfile"
)

var msgpack = &codec.MsgpackHandle{WriteExt: true}

// A Record is all that is kept of a job.
type Record struct {
	rpc.JobReport
	Details
}

// Details is the larger part of a Record.
type Details struct {
	Conf map[string]string
	// Ledger lists that many Attempts, in a form that is the JobTracker's business.
	Attempts int
	Ledger   []byte
}

// encodeReport puts the status first, since a listing decodes no more.
func (r Record) encodeReport() []byte {
	return seal(func(encoder *codec.Encoder) {
		encoder.MustEncode(r.Status)
		encoder.MustEncode(r.Counters)
		encoder.MustEncode(r.Failures)
	})
}

func (r Record) encodeDetails() []byte {
	return seal(func(encoder *codec.Encoder) { encoder.MustEncode(r.Details) })
}

// seal returns a stored value: a checksum, and then MessagePack.
func seal(encode func(*codec.Encoder)) []byte {
	var body []byte
	encode(codec.NewEncoderBytes(&body, msgpack))
	return append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(body)), body...)
}

func (h *History) unseal(value []byte, decode func(*codec.Decoder) error) error {
	if len(value) < crc32.Size || binary.BigEndian.Uint32(value) != crc32.ChecksumIEEE(value[crc32.Size:]) {
		return boltfile.Damaged(h.db.Path(), errors.New("a job's checksum is wrong"))
	}
	return decode(codec.NewDecoderBytes(value[crc32.Size:], msgpack))
}

func decodeStatus(decoder *codec.Decoder, status *rpc.JobStatus) error {
	err := decoder.Decode(status)
	status.Submitted, status.Finished = status.Submitted.Local(), status.Finished.Local()
	return err
}
