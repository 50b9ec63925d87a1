package state

import (
	"bytes"
	"slices"
	"testing"

	"howdah/rpc"
)

func FuzzAnEntryThatDecodesEncodesToTheSameCommands(f *testing.F) {
	id := rpc.JobID{Stamp: 1, Number: 1}
	f.Add(slices.Concat(EncodeCommand(&Clock{1000}), EncodeCommand(&IssueID{ID: id}), EncodeCommand(&Submit{Spec: testSpec(id, 2, 1), User: "ada"})))
	f.Add(slices.Concat(EncodeCommand(joining("a", 1)), EncodeCommand(&Launch{Tracker: "a"}), EncodeCommand(&End{Counters: rpc.Counters{counter("n", 1)}})))
	encode := func(commands []Command) (entry []byte) {
		for _, command := range commands {
			entry = append(entry, EncodeCommand(command)...)
		}
		return entry
	}
	f.Fuzz(func(t *testing.T, entry []byte) {
		commands, err := DecodeEntry(entry)
		if err != nil {
			return
		}
		if again, err := DecodeEntry(encode(commands)); err != nil || !bytes.Equal(encode(again), encode(commands)) {
			t.Fatalf("%+v became %+v, %v", commands, again, err)
		}
	})
}

func FuzzAStateThatLoadsCanBeSavedAgain(f *testing.F) {
	s, id := New(), rpc.JobID{Stamp: 1, Number: 1}
	for _, command := range []Command{joining("a", 1), &IssueID{ID: id}, &Submit{Spec: testSpec(id, 2, 1)}} {
		if _, err := s.Apply(command); err != nil {
			f.Fatal(err)
		}
	}
	f.Add(s.Encode())
	f.Fuzz(func(t *testing.T, saved []byte) {
		if loaded, err := Load(bytes.NewReader(saved)); err == nil {
			if _, err := Load(bytes.NewReader(loaded.Encode())); err != nil {
				t.Fatal(err)
			}
		}
	})
}
