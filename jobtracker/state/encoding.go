package state

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/hashicorp/go-msgpack/v2/codec"

	"howdah/rpc/pack"
)

// MaxEntrySize is the size of log entry that Raft carries well. Only an End with
// close to the most counters, all with the longest names, is larger by itself.
const MaxEntrySize = 512 << 10

// commandTypes gives each command its type byte. These numbers are stored.
var commandTypes = [...]reflect.Type{
	1: reflect.TypeFor[Retain](),
	2: reflect.TypeFor[IssueID](),
	3: reflect.TypeFor[Submit](),
	4: reflect.TypeFor[Locate](),
	5: reflect.TypeFor[Kill](),
	6: reflect.TypeFor[Join](),
	7: reflect.TypeFor[LoseTracker](),
	8: reflect.TypeFor[Launch](),
	9: reflect.TypeFor[End](),

	10: reflect.TypeFor[LoseOutput](),
	11: reflect.TypeFor[Clock](),
	12: reflect.TypeFor[Bench](),
	13: reflect.TypeFor[Stop](),
	14: reflect.TypeFor[Prioritise](),
	15: reflect.TypeFor[Abandon](),
	16: reflect.TypeFor[Fail](),
	17: reflect.TypeFor[Revoke](),

	20: reflect.TypeFor[Drain](),
	21: reflect.TypeFor[ListHosts](),
	22: reflect.TypeFor[WriteOff](),
	23: reflect.TypeFor[NewSeries](),
}

// byName is MessagePack with fields that go by name, so they can be added anywhere.
var byName = func() *codec.MsgpackHandle {
	handle := &codec.MsgpackHandle{WriteExt: true}
	handle.Canonical = true // sorts the keys of maps, so that equal states have equal bytes
	return handle
}()

// A packer is one of the commands that make up nearly all of the log. Their fields
// are stored by position, and one that is missing here is not logged.
type packer interface{ pack(*pack.Coder) }

func (c *Clock) pack(p *pack.Coder) { pack.Int(p, &c.Now) }

func (c *Launch) pack(p *pack.Coder) {
	c.Attempt.Pack(p)
	pack.Text(p, &c.Tracker)
	pack.Int(p, &c.Slot)
	pack.Int(p, &c.Sequence)
	pack.Bool(p, &c.Queued)
}

func (c *End) pack(p *pack.Coder) {
	c.Attempt.Pack(p)
	pack.Text(p, &c.Tracker)
	pack.Int(p, &c.Result)
	pack.Text(p, &c.Diagnostic)
	pack.Int(p, &c.Blame)
	c.Counters.Pack(p)
	pack.Int(p, &c.Digest)
	pack.Bool(p, &c.Wrote)
}

// WriteCommand writes a command's type byte and its body, which is packed or else
// MessagePack. A log entry is one or more of these, end to end.
func WriteCommand(encoded *pack.Coder, c Command) {
	number := slices.Index(commandTypes[:], reflect.TypeOf(c).Elem())
	if number < 0 {
		panic(fmt.Sprintf("state: %T has no type byte", c))
	}
	encoded.Bytes = append(encoded.Bytes, byte(number))
	if fields, ok := c.(packer); ok {
		fields.pack(encoded)
	} else {
		codec.NewEncoder(encoded, byName).MustEncode(c)
	}
}

// EncodeCommand returns what WriteCommand would write.
func EncodeCommand(c Command) []byte {
	var encoded pack.Coder
	WriteCommand(&encoded, c)
	return encoded.Bytes
}

// DecodeEntry returns the commands in a log entry.
func DecodeEntry(entry []byte) ([]Command, error) { return new(Decoder).Decode(entry) }

// A Decoder reads one entry after another into the same memory.
type Decoder struct {
	commands []Command
	launches []Launch
	ends     []End
}

// blank returns a command of a type to read into.
func (d *Decoder) blank(kind reflect.Type) Command {
	switch kind {
	case reflect.TypeFor[Launch]():
		d.launches = append(d.launches, Launch{})
		return &d.launches[len(d.launches)-1]
	case reflect.TypeFor[End]():
		d.ends = slices.Grow(d.ends, 1)[:len(d.ends)+1]
		end := &d.ends[len(d.ends)-1]
		*end = End{Counters: end.Counters.Emptied()}
		return end
	}
	command, _ := reflect.TypeAssert[Command](reflect.New(kind))
	return command
}

// Decode returns the commands in a log entry. They are good until it is called again.
func (d *Decoder) Decode(entry []byte) (_ []Command, err error) {
	clear(d.commands)
	d.commands, d.launches, d.ends = d.commands[:0], d.launches[:0], d.ends[:0]
	rest := pack.Reader(entry)
	for len(rest.Bytes) > 0 {
		number := int(rest.Bytes[0])
		if number >= len(commandTypes) || commandTypes[number] == nil {
			return nil, fmt.Errorf("command type %d is unknown; a newer howdah may have written it", number)
		}
		rest.Bytes = rest.Bytes[1:]
		command := d.blank(commandTypes[number])
		if fields, ok := command.(packer); ok {
			fields.pack(&rest)
			err = rest.Err()
		} else {
			decoder := codec.NewDecoderBytes(rest.Bytes, byName)
			if err = decoder.Decode(command); err == nil {
				rest.Bytes = rest.Bytes[decoder.NumBytesRead():]
			}
		}
		if err != nil {
			return nil, fmt.Errorf("a command of type %d is damaged: %w", number, err)
		}
		d.commands = append(d.commands, command)
	}
	return d.commands, nil
}

// Save writes the state in MessagePack, a little at a time.
func (s *State) Save(to io.Writer) error {
	buffered := bufio.NewWriter(to)
	return cmp.Or(codec.NewEncoder(buffered, byName).Encode(s), buffered.Flush())
}

// Load is the inverse of State.Save. It reads nothing beyond the state.
func Load(from io.Reader) (*State, error) {
	s := New()
	if err := codec.NewDecoder(from, byName).Decode(s); err != nil {
		return nil, fmt.Errorf("the stored state is damaged: %w", err)
	}
	return s, nil
}

// Encode returns what Save would write.
func (s *State) Encode() []byte {
	var encoded []byte
	codec.NewEncoderBytes(&encoded, byName).MustEncode(s)
	return encoded
}
