package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"reflect"

	"github.com/marshalyard/yard/lab"
	"github.com/marshalyard/yard/peers/inputs"
)

// A sample is an input with its messages: as JSON, and as pointers to what encoding/json reads from that.
type sample struct {
	inputs.Input
	payloads [][]byte
	values   []any
}

func load(in inputs.Input) *sample {
	payloads, values, err := in.Load(*folder)
	check(err)
	return &sample{in, payloads, values}
}

// A task returns the work for message i, and a check of that work's result.
type task func(s *sample, l library) (work func(i int) error, verify func(i int) error)

// contenders checks what each library does with every message. A wrong result from yard ends
// the run. A peer's is reported, and the peer still races.
func (c call) contenders(s *sample) (all []lab.Contender) {
	for place, l := range c.libraries {
		work, verify := c.task(s, l)
		for i := range s.values {
			err := verify(i)
			if err == nil {
				continue
			}
			report := log.Printf
			if place == 0 {
				report = log.Fatalf
			}
			report("%s, %s, message %d: %s: %v", s.Name, c.name, i, l.name, err)
			break
		}
		all = append(all, lab.Contender{Codec: l.name, Ops: len(s.values), Run: func() (err error) {
			for i := 0; i < len(s.values) && err == nil; i++ {
				err = work(i)
			}
			return err
		}})
	}
	return all
}

func encodeJSON(s *sample, l library) (work, verify func(int) error) {
	return encodingJSON(l, func(i int) any { return s.values[i] })
}

func encodeJSONByValue(s *sample, l library) (work, verify func(int) error) {
	return encodingJSON(l, func(i int) any { return s.Copy(s.values[i]) })
}

// encodingJSON wants the bytes of encoding/json, white space apart.
func encodingJSON(l library, value func(int) any) (work, verify func(int) error) {
	work = func(i int) error {
		_, err := l.marshal(value(i))
		return err
	}
	verify = func(i int) error {
		data, err := l.marshal(value(i))
		if err != nil {
			return err
		}
		var got bytes.Buffer
		if err := json.Compact(&got, data); err != nil {
			return err
		}
		return difference(got.Bytes(), standardJSON(value(i)))
	}
	return work, verify
}

func decodeJSON(s *sample, l library) (work, verify func(int) error) {
	work = func(i int) error { return l.unmarshal(s.payloads[i], s.New()) }
	verify = func(i int) error {
		got := s.New()
		if err := l.unmarshal(s.payloads[i], got); err != nil {
			return err
		}
		if !reflect.DeepEqual(got, s.values[i]) {
			return errors.New("the value is not what encoding/json reads")
		}
		return nil
	}
	return work, verify
}

func encodeBinary(s *sample, l library) (work, verify func(int) error) {
	_, verify = decodeBinary(s, l)
	work = func(i int) error {
		_, err := l.marshal(s.values[i])
		return err
	}
	return work, verify
}

// decodeBinary has each library read its own bytes. The value must then have the JSON that it had before.
func decodeBinary(s *sample, l library) (work, verify func(int) error) {
	encoded := encodeAll(s, l)
	work = func(i int) error { return l.unmarshal(encoded[i], s.New()) }
	verify = func(i int) error {
		got := s.New()
		if err := l.unmarshal(encoded[i], got); err != nil {
			return err
		}
		return difference(standardJSON(got), standardJSON(s.values[i]))
	}
	return work, verify
}

// decodeAsOriginal has each library read the bytes of the original, which may lose data. The value must be the one that the original reads.
func decodeAsOriginal(original library) task {
	return func(s *sample, l library) (work, verify func(int) error) {
		encoded := encodeAll(s, original)
		work = func(i int) error { return l.unmarshal(encoded[i], s.New()) }
		verify = func(i int) error { return readAlike(s, l, encoded[i], original, encoded[i]) }
		return work, verify
	}
}

// encodeAsOriginal requires that the original reads the same value from each library's bytes as from its own.
func encodeAsOriginal(original library) task {
	return func(s *sample, l library) (work, verify func(int) error) {
		ours, theirs := encodeAll(s, l), encodeAll(s, original)
		work, _ = encodeBinary(s, l)
		verify = func(i int) error { return readAlike(s, original, ours[i], original, theirs[i]) }
		return work, verify
	}
}

// decodeOwnBytes is decodeBinary for a codec whose values may have no JSON, as with a map[any]any. The other tables check those values.
func decodeOwnBytes(s *sample, l library) (work, verify func(int) error) {
	work, _ = decodeBinary(s, l)
	return work, work
}

// encodeOwnBytes is the same for encodeBinary.
func encodeOwnBytes(s *sample, l library) (work, verify func(int) error) {
	work, _ = encodeBinary(s, l)
	_, verify = decodeOwnBytes(s, l)
	return work, verify
}

func encodeAll(s *sample, l library) [][]byte {
	encoded := make([][]byte, len(s.values))
	for i, v := range s.values {
		data, err := l.marshal(v)
		check(err)
		encoded[i] = bytes.Clone(data)
	}
	return encoded
}

// readAlike returns an error unless two libraries read equal values, each from its own data.
func readAlike(s *sample, first library, firstData []byte, second library, secondData []byte) error {
	got, want := s.New(), s.New()
	if err := errors.Join(first.unmarshal(firstData, got), second.unmarshal(secondData, want)); err != nil {
		return err
	}
	if !reflect.DeepEqual(got, want) {
		return errors.New("it gives another value than the original does")
	}
	return nil
}

func standardJSON(v any) []byte {
	data, err := json.Marshal(v)
	check(err)
	return data
}

func difference(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(same-30, 0)
	return fmt.Errorf("it has %#.60q where encoding/json has %#.60q", got[from:], want[from:])
}
